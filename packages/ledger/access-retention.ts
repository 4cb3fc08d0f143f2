import { SWEEP_BATCH_ROWS } from "#core";
import { sql, type Tx } from "#db";

/** Deletes one batch of records that are older than so many days and that no SIEM waits for, and gives its size. */
export function sweepAccessLog(tx: Tx, days: number): Promise<number> {
  const awaited = sql`select min(oldest) from tenant.siem_backlog where exists (select from tenant.siems)`;
  return tx.run(sql`
    delete from tenant.access_log where ctid = any(array(
      select ctid from tenant.access_log where at < least(now() - make_interval(days => ${days}), (${awaited}))
      limit ${SWEEP_BATCH_ROWS}))`);
}
