import type { LedgerEntry } from "#api";
import { type Head, LEDGER_PAGE_BYTES, LEDGER_PAGE_ENTRIES, type Position } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { GENESIS } from "#proof";

/** An erased tenant has no head, and reads as an empty ledger. */
export async function readHead(tx: Tx): Promise<Head> {
  return (await tx.maybeOne<Head>(sql`select seq, hash from tenant.ledger_heads`)) ?? GENESIS;
}

/** The columns of `tenant.ledger_heads` that make a `Position`. */
export const POSITION: Sql = sql`seq, hash, case when only_calls_until = hash then only_calls_since else hash end as state`;

export async function readPosition(tx: Tx): Promise<Position> {
  const position = await tx.maybeOne<Position>(sql`select ${POSITION} from tenant.ledger_heads`);
  return position ?? { ...GENESIS, state: GENESIS.hash };
}

/** `clauses` is everything after the table's name. */
export async function selectEntries(tx: Tx, clauses: Sql, from: Sql = sql`tenant.ledger`): Promise<LedgerEntry[]> {
  const rows = await tx.all<Omit<LedgerEntry, "at"> & { at: Date }>(sql`
    select tenant_id as tenant, seq, at, type, actor, subject, data, prev, hash from ${from} ${clauses}`);
  return rows.map((row) => ({ ...row, at: row.at.toISOString() }));
}

export function readEntries(tx: Tx, afterSeq: number, limit: number): Promise<LedgerEntry[]> {
  return selectEntries(tx, sql`where seq > ${afterSeq} order by seq limit ${limit}`);
}

/** The first entries that match, as many as take a few milliseconds to hash. Only an empty page says that none is left. */
export function readPage(tx: Tx, condition: Sql, order: Sql = sql`seq`): Promise<LedgerEntry[]> {
  const sized = sql`(
    select *, sum(pg_column_size(data)) over (order by ${order}) - pg_column_size(data) as bytes_before
    from (select * from tenant.ledger where ${condition} order by ${order} limit ${LEDGER_PAGE_ENTRIES}) page) sized`;
  return selectEntries(tx, sql`where bytes_before < ${LEDGER_PAGE_BYTES} order by ${order}`, sized);
}
