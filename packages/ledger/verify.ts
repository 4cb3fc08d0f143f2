import type { LedgerEntry, Verification } from "#api";
import { digestOf, type Head } from "#core";
import { sql, type Tx } from "#db";
import type { Evidence } from "./append.ts";
import { type Checkpoint, contradiction } from "./checkpoint.ts";
import { GENESIS, hashEntry, readEntries, readHead } from "./entry.ts";

export interface Failure {
  seq: number;
  reason: string;
}

const BATCH_ENTRIES = 1_000;

export function checkLink(previous: Head, entry: LedgerEntry): Failure | undefined {
  const seq = previous.seq + 1;
  if (entry.seq !== seq) return { seq, reason: `Entry ${seq} is missing.` };
  if (entry.hash !== hashEntry(entry)) return { seq, reason: `Entry ${seq} was changed: its hash does not match.` };
  if (entry.prev !== previous.hash) return { seq, reason: `Entry ${seq} does not follow entry ${previous.seq}.` };
  return undefined;
}

/** Compares the rows that claim an entry in (after, upTo] with the entries that vouch for them. */
async function checkRows(
  tx: Tx,
  evidence: Evidence,
  entries: LedgerEntry[],
  after: number,
  upTo: number,
): Promise<Failure[]> {
  const rows = await tx.all<{ seq: number; facts: object }>(sql`
    select ledger_seq as seq, ${evidence.facts} as facts from ${evidence.table}
    where ledger_seq > ${after} and ledger_seq <= ${upTo}`);
  const unvouched = new Map(rows.map(({ seq, facts }) => [seq, digestOf(facts)]));
  const failures: Failure[] = [];
  for (const { seq, type, subject, data } of entries.filter((entry) => entry.type === evidence.type)) {
    if (unvouched.get(seq) !== data.record) {
      const fate = unvouched.has(seq) ? "was changed" : "is missing";
      failures.push({ seq, reason: `The record of entry ${seq} (${type}, ${subject}) ${fate}.` });
    }
    unvouched.delete(seq);
  }
  for (const seq of unvouched.keys()) {
    failures.push({
      seq,
      reason: `A record claims to be entry ${seq} (${evidence.type}), and the ledger has no such entry.`,
    });
  }
  return failures;
}

async function checkCheckpoints(tx: Tx, checkpoints: readonly Checkpoint[]): Promise<Failure | undefined> {
  const rows = await tx.all<Head>(sql`
    select seq, hash from tenant.ledger where seq = any(${checkpoints.map(({ seq }) => seq)})`);
  const hashes = new Map(rows.map(({ seq, hash }) => [seq, hash]));
  for (const checkpoint of [...checkpoints].sort((a, b) => a.seq - b.seq)) {
    const reason = contradiction(checkpoint, hashes.get(checkpoint.seq));
    if (reason) return { seq: checkpoint.seq, reason };
  }
  return undefined;
}

/**
 * Recomputes the chain, and each immutable row that an entry vouches for, in one snapshot. The chain must also pass
 * through the head of each checkpoint. `checkStates` checks the mutable rows against their entries.
 */
export async function verifyLedger(
  tx: Tx,
  { evidence, checkStates }: { evidence: readonly Evidence[]; checkStates(tx: Tx): Promise<Failure | undefined> },
  checkpoints: readonly Checkpoint[] = [],
): Promise<Verification> {
  const head = await readHead(tx);
  let reached = GENESIS;
  for (let more = true; more; ) {
    const entries = await readEntries(tx, reached.seq, BATCH_ENTRIES);
    more = entries.length === BATCH_ENTRIES;
    // The first and last ranges are open, so that a row with no entry cannot hide outside them.
    const after = reached.seq === 0 ? Number.MIN_SAFE_INTEGER : reached.seq;
    const upTo = more ? (entries.at(-1)?.seq ?? 0) : Number.MAX_SAFE_INTEGER;
    const failures: Failure[] = [];
    for (const entry of entries) {
      const broken = checkLink(reached, entry);
      if (broken) failures.push(broken);
      reached = entry;
    }
    if (!more && reached.hash !== head.hash) {
      const seq = Math.min(reached.seq + 1, head.seq);
      failures.push({ seq, reason: `The ledger does not end at its head: entry ${seq} is missing or was replaced.` });
    }
    for (const kind of evidence) failures.push(...(await checkRows(tx, kind, entries, after, upTo)));
    const [failure] = failures.sort((a, b) => a.seq - b.seq);
    if (failure) return { ok: false, entries: head.seq, head, failure };
  }
  const failure = (await checkCheckpoints(tx, checkpoints)) ?? (await checkStates(tx));
  return { ok: !failure, entries: head.seq, head, ...(failure && { failure }) };
}
