import { type Actor, TENANT_URI, type TenantLimits } from "#core";
import { sql } from "#db";
import { append, type WriteTx } from "#ledger";

/** Sets some of a tenant's limits. One that is given as null goes back to the default. */
export async function setTenantLimits(
  tx: WriteTx,
  by: Actor,
  changes: Partial<Record<keyof TenantLimits, number | null>>,
): Promise<void> {
  const { limits } = await tx.one<{ limits: Partial<TenantLimits> }>(sql`
    update directory.tenants set limits = jsonb_strip_nulls(limits || ${changes}::jsonb)
    where id = ${tx.tenantId} returning limits`);
  await append(tx, by, { type: "tenant.limited", subject: TENANT_URI, data: { limits } });
}
