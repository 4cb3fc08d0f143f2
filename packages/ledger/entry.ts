import type { LedgerEntry } from "#api";
import { digestOf, type Head, type Position } from "#core";
import { type Sql, sql, type Tx } from "#db";

export const GENESIS: Head = { seq: 0, hash: "0".repeat(64) };

export function hashEntry({ tenant, seq, at, type, actor, subject, data, prev }: Omit<LedgerEntry, "hash">): string {
  return digestOf({ tenant, seq, at, type, actor, subject, data, prev });
}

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
export async function selectEntries(tx: Tx, clauses: Sql): Promise<LedgerEntry[]> {
  const rows = await tx.all<Omit<LedgerEntry, "at"> & { at: Date }>(sql`
    select tenant_id as tenant, seq, at, type, actor, subject, data, prev, hash from tenant.ledger ${clauses}`);
  return rows.map((row) => ({ ...row, at: row.at.toISOString() }));
}

export function readEntries(tx: Tx, afterSeq: number, limit: number): Promise<LedgerEntry[]> {
  return selectEntries(tx, sql`where seq > ${afterSeq} order by seq limit ${limit}`);
}
