import { DEFAULT_STORAGE_MIB, REPORTS, Refusal } from "#core";
import { sql } from "./sql.ts";
import type { Tx } from "./transaction.ts";

const MIB = 2 ** 20;

/** What a tenant has stored, as the triggers `storage_use` count it, and its limit. */
export async function storageOf(tx: Tx): Promise<{ usedMib: number; limitMib: number }> {
  const { bytes, limitMib } = await tx.one<{ bytes: number; limitMib: number | null }>(sql`
    select (select coalesce(sum(bytes), 0)::bigint from tenant.storage_use) as bytes,
      (limits ->> 'storageMib')::bigint as limit_mib
    from directory.tenants where id = ${tx.tenantId}`);
  return { usedMib: bytes / MIB, limitMib: limitMib ?? DEFAULT_STORAGE_MIB };
}

/**
 * Refuses what would take a tenant past its quota. Call it before work whose result must be stored, and never between
 * the work and the storing: an answer that has come is kept, even above the quota.
 */
export async function requireStorage(tx: Tx, consequence: string, addedBytes = 0): Promise<void> {
  const { usedMib, limitMib } = await storageOf(tx);
  if (usedMib + addedBytes / MIB < limitMib) return;
  REPORTS.storageRefused.publish(tx.tenantId);
  const needs = addedBytes > 0 ? `, as it needs ${Math.ceil(addedBytes / 1024)} KiB` : "";
  throw new Refusal(
    "rate_limited",
    `${consequence}: your organisation's storage has no room for it${needs}. Versions, drafts and results take ` +
      `${usedMib.toFixed(1)} of its ${limitMib} MiB. Ask whoever operates this server to raise the limit storageMib, and then try again.`,
    { limit: "storageMib" },
  );
}
