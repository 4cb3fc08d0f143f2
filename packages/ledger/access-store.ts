import { ACCESS_BATCH_RECORDS } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { CALL_COLUMNS } from "./access-record.ts";

/** A finished record that waits to be stored. */
export interface Finished {
  id: string;
  json: string;
  /** It was written ahead, or an earlier attempt to store it may have committed. */
  mayExist: boolean;
}

/** Ends a statement whose `stored` gives the new records, and hands them to the tenant's SIEM if it has one. */
const TO_BACKLOG: Sql = sql`
  insert into tenant.siem_backlog (oldest, ats, ids, size)
  select min(at), array_agg(at), array_agg(id), count(*) from stored where exists (select from tenant.siems)
  having count(*) > 0`;

export async function storeRecords(tx: Tx, records: Finished[]): Promise<void> {
  const known = records.filter(({ mayExist }) => mayExist).map(({ id }) => id);
  // Looking for conflicts costs time, which a batch of reads can save.
  const [closing, once] =
    known.length > 0
      ? [sql`closed as (delete from tenant.open_calls where id = any(${known}::uuid[])),`, sql`on conflict do nothing`]
      : [NOTHING, NOTHING];
  const rows = `[${records.map(({ json }) => json).join()}]`;
  await tx.run(sql`
    with ${closing} stored as (
      insert into tenant.access_log (${CALL_COLUMNS})
      select ${CALL_COLUMNS} from json_populate_recordset(null::tenant.access_log, ${rows}) ${once} returning at, id)
    ${TO_BACKLOG}`);
}

/** Makes final the records of writes whose replica never said how they ended. */
export async function settleOpenCalls(tx: Tx): Promise<void> {
  for (let more = true; more; ) {
    const due = await tx.all<{ id: string }>(sql`
      select id from tenant.open_calls group by id having max(settles_at) < now() limit ${ACCESS_BATCH_RECORDS}`);
    if (due.length === 0) return;
    await tx.run(sql`
      with closed as (delete from tenant.open_calls where id = any(${due.map(({ id }) => id)}::uuid[]) returning *),
      stored as (
        insert into tenant.access_log (${CALL_COLUMNS})
        select distinct on (id) ${CALL_COLUMNS} from closed order by id, settles_at desc
        on conflict do nothing returning at, id)
      ${TO_BACKLOG}`);
    more = due.length === ACCESS_BATCH_RECORDS;
  }
}
