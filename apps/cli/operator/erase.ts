import { Refusal } from "#core";
import { dropEmptyQueues, eraseJobs, identifier, NOTHING, sql, type Tx, tenantTables } from "#db";
import { readKeyholderConfig } from "#gateway";
import { eraseArtefacts, namedTenant, openKeyring } from "#identity";
import { asOwner, type Output, print } from "./operate.ts";

/** One statement, because references between the tables run in circles and are checked when it ends. */
async function eraseRows(tx: Tx): Promise<void> {
  const deletions = (await tenantTables(tx)).reduce(
    (earlier, { schema, name }) => sql`${earlier}
      ${identifier(`${schema}_${name}`)} as (delete from ${identifier(schema, name)} where tenant_id = ${tx.tenantId}),`,
    NOTHING,
  );
  await tx.one(sql`
    with ${deletions} gone as (delete from directory.tenants where id = ${tx.tenantId} returning id) select id from gone`);
}

export async function eraseTenant(slug: string, options: Output & { confirm?: string }): Promise<void> {
  const { MIGRATION_DATABASE_URL, SECRET_KEY, SECRET_KEY_PREVIOUS } = readKeyholderConfig(process.env);
  const id = await asOwner(MIGRATION_DATABASE_URL, async (db) => {
    const tenant = await namedTenant(db.directory, slug);
    const keyring = await openKeyring(db, SECRET_KEY, SECRET_KEY_PREVIOUS);
    await db.withTenant(tenant.id, "write", async (tx) => {
      // Lock in the same order as every other write, and keep the tenant from being resumed meanwhile.
      await tx.run(sql`select from tenant.ledger_heads where tenant_id = ${tenant.id} for update`);
      const { suspendedAt } = await tx.one<{ suspendedAt: Date | null }>(
        sql`select suspended_at from directory.tenants where id = ${tenant.id} for update`,
      );
      if (!suspendedAt)
        throw new Refusal("conflict", `Nothing was erased. First run: countersign tenants suspend ${slug}`);
      if (options.confirm !== slug) {
        throw new Refusal(
          "invalid_input",
          `Nothing was erased. This destroys all that ${tenant.name} has here, with its filings and ledger, for good. To go on, add --confirm ${slug}`,
        );
      }
      await eraseArtefacts(tx, keyring, tenant);
      await eraseJobs(tx);
      await eraseRows(tx);
    });
    return tenant.id;
  });
  // The tenant is gone whatever happens here, so the command must not fail.
  if (!(await dropEmptyQueues(MIGRATION_DATABASE_URL).catch(() => false)))
    console.error(
      "Empty job queues that are named after the tenant's id could not be removed. The next erasure tries again.",
    );
  print(options, [{ erased: id }, `${slug} (${id}) is erased. Backups made before now still hold it.`]);
}
