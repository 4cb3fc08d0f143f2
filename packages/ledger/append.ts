import type { EventData, LedgerEntry, LedgerEvent, LedgerEventType, RecordEventType, WithData } from "#api";
import { type Actor, digestOf, type Position } from "#core";
import { type BulkTable, type LaterRow, type Sql, sql, type Tx } from "#db";
import { hashEntry } from "#proof";

export const chain: unique symbol = Symbol("chain");

/** A transaction that holds its tenant's lock. Only `Ledger.write` makes one. */
export interface WriteTx extends Tx {
  /** Postgres's clock, read once the lock was held. */
  readonly now: Date;
  /** Inserts a row before the next statement or the commit, in one round trip with those of other writes. */
  insertLater(...row: LaterRow): void;
  readonly [chain]: Chain;
}

export interface Chain {
  head: Position;
  /** The number of the last entry that was committed when the lock was taken. */
  readonly committed: number;
  readonly onEntry: EntryHook;
  readonly sign: SignHook | undefined;
  /** What an earlier write read at this state, or else what `load` gives. */
  recallAt(state: string, name: string, load: () => Promise<unknown>): Promise<unknown>;
}

/** Runs in the transaction of each entry, for work that must be queued if, and only if, the change commits. */
export type EntryHook = (tx: WriteTx, entry: LedgerEntry) => Promise<void>;

/** Signs a statement inside a write. It gives undefined if it cannot, so that the write need not fail with it. */
export type SignHook = (tx: Tx, type: string, payload: object) => Promise<string | undefined>;

export async function trySigning(tx: WriteTx, type: string, payload: object): Promise<string | undefined> {
  return tx[chain].sign?.(tx, type, payload);
}

/**
 * Ties the rows of an immutable table to the ledger. Each row has a `ledger_seq`, and that entry holds the digest
 * of the row's facts. Released entries depend on `facts`, so its output for an existing row must never change.
 */
export interface Evidence<T extends RecordEventType = RecordEventType> {
  readonly type: T;
  readonly table: Sql;
  /** A jsonb expression over the row. */
  readonly facts: Sql;
  /** Working out the facts hashes up to a whole document, so verification takes few such rows at a time. */
  readonly isLarge?: true;
}

/** The number of the last entry, counting this transaction's own. */
export function chainLength(tx: WriteTx): number {
  return tx[chain].head.seq;
}

/** Whether nothing has changed since this head was read. */
export function isAtHead(tx: WriteTx, head: Position): boolean {
  return tx[chain].head.state === head.state;
}

/** The number of the last entry that cannot be undone any more. */
export function committedLength(tx: WriteTx): number {
  return tx[chain].committed;
}

/**
 * Reads something that changes only with the ledger, once for all writes until it does. Call it before the write changes
 * anything itself.
 */
export function recall<T>(tx: WriteTx, name: string, load: () => Promise<T>): Promise<T> {
  return tx[chain].recallAt(tx[chain].head.state, name, load) as Promise<T>;
}

const ENTRIES: BulkTable = { name: sql`tenant.ledger`, columns: sql`seq, at, type, actor, subject, data, prev, hash` };

/** `subject` is the URI of what changed. An event that vouches for a row goes through `appendRecord`. */
export function append(
  tx: WriteTx,
  by: Actor,
  change: LedgerEvent<Exclude<LedgerEventType, RecordEventType>> & { subject: string },
): Promise<LedgerEntry> {
  return insertEntry(tx, by, { ...change, data: change.data ?? {} });
}

async function insertEntry(
  tx: WriteTx,
  by: Actor,
  { type, subject, data }: Pick<LedgerEntry, "type" | "subject" | "data">,
): Promise<LedgerEntry> {
  const { head } = tx[chain];
  const actor = "system" in by ? { system: by.system } : { member: by.memberId, client: by.client?.id };
  const at = tx.now.toISOString();
  const body = { tenant: tx.tenantId, seq: head.seq + 1, at, type, actor, subject, data, prev: head.hash };
  const entry: LedgerEntry = { ...body, hash: hashEntry(body) };
  // A call that needs no approval is the commonest entry. It holds only digests, and changes nothing that is cached.
  const isCall = type === "command.sent";
  tx[chain].head = { seq: entry.seq, hash: entry.hash, state: isCall ? head.state : entry.hash };
  if (isCall) tx.insertLater(ENTRIES, entry);
  else {
    await tx.run(sql`
      insert into tenant.ledger (${ENTRIES.columns})
      values (${entry.seq}, ${at}, ${type}, ${actor}, ${subject}, ${data}, ${entry.prev}, ${entry.hash})`);
  }
  await tx[chain].onEntry(tx, entry);
  return entry;
}

/** Inserts an immutable row, given the `ledger_seq` it must carry, and appends the entry that vouches for it. */
export async function appendRecord<T extends RecordEventType>(
  tx: WriteTx,
  by: Actor,
  evidence: Evidence<T>,
  change: { subject: string } & WithData<Omit<EventData[NoInfer<T>], "record">>,
  insert: (ledgerSeq: number) => Sql,
): Promise<LedgerEntry> {
  const { facts } = await tx.one<{ facts: object }>(
    sql`${insert(chainLength(tx) + 1)} returning ${evidence.facts} as facts`,
  );
  const data = { ...change.data, record: digestOf(facts) };
  return insertEntry(tx, by, { type: evidence.type, subject: change.subject, data });
}
