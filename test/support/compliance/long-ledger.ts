import { hashEntry } from "#ledger";

const BATCH = 5_000;

/** Adds well-chained entries to a tenant's ledger, far more quickly than its members could. */
export async function lengthenLedger(product, tenant: string, count: number, data = {}) {
  let [{ seq, hash }] = await product.sql("select seq::int, hash from tenant.ledger_heads where tenant_id = $1", [
    tenant,
  ]);
  for (let left = count; left > 0; left -= BATCH) {
    const rows = Array.from({ length: Math.min(left, BATCH) }, () => {
      const change = { type: "filler.added", actor: { system: "system" }, subject: `filler://${seq}`, data };
      const entry = { tenant, seq: ++seq, at: new Date().toISOString(), ...change, prev: hash };
      hash = hashEntry(entry);
      return { ...entry, hash, tenant_id: tenant };
    });
    await product.sql("insert into tenant.ledger select * from json_populate_recordset(null::tenant.ledger, $1)", [
      JSON.stringify(rows),
    ]);
  }
  await product.sql("update tenant.ledger_heads set seq = $2, hash = $3 where tenant_id = $1", [tenant, seq, hash]);
  return { seq, hash };
}
