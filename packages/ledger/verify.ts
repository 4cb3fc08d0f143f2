import type { LedgerEntry } from "#api";
import { digestOf, type Head, LEDGER_PAGE_DOCUMENTS } from "#core";
import { sql, type Tx } from "#db";
import { checkLink, GENESIS } from "#proof";
import type { Evidence } from "./append.ts";
import { readHead, readPage } from "./entry.ts";
import type { Failure, SeqRange } from "./failure.ts";
import { checkNodes } from "./tree/check.ts";

/** What the ledger vouches for. */
export interface Records {
  evidence: readonly Evidence[];
  /** Checks the mutable rows that the entries in a range are about, each against all of its entries. */
  checkStates(tx: Tx, range: SeqRange): Promise<Failure | undefined>;
}

export interface CheckedPage {
  entries: LedgerEntry[];
  reached: Head;
  /** The head in this page's snapshot. */
  head: Head;
  isLast: boolean;
  /** In the chain, or in an immutable row. */
  failure: Failure | undefined;
  /** In a mutable row, or in a node of the tree. A break in the chain may be its cause, so that is reported first. */
  stateFailure: Failure | undefined;
}

interface Row {
  type: string;
  seq: number;
  facts: object;
}

function readRows(tx: Tx, evidence: readonly Evidence[], { after, upTo }: SeqRange): Promise<Row[]> {
  const selects = evidence.map(
    ({ type, facts, table }) => sql`
      select ${type}::text as type, ledger_seq as seq, ${facts} as facts from ${table}
      where ledger_seq > ${after} and ledger_seq <= ${upTo}`,
  );
  return tx.all<Row>(selects.reduce((all, select) => sql`${all} union all ${select}`));
}

/** Compares the rows of one kind with the entries that vouch for them. */
function checkRows(evidence: Evidence, allRows: Row[], entries: LedgerEntry[]): Failure[] {
  const rows = allRows.filter(({ type }) => type === evidence.type);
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

function withFewLargeRows(entries: LedgerEntry[], evidence: readonly Evidence[]): LedgerEntry[] {
  const large = new Set<string>(evidence.filter(({ isLarge }) => isLarge).map(({ type }) => type));
  const oneTooMany = entries.filter(({ type }) => large.has(type))[LEDGER_PAGE_DOCUMENTS];
  return oneTooMany ? entries.slice(0, entries.indexOf(oneTooMany)) : entries;
}

/** Recomputes the page of the chain that follows `from`, and checks the rows that it vouches for, in one snapshot. */
export async function checkPage(tx: Tx, { evidence, checkStates }: Records, from: Head): Promise<CheckedPage> {
  const head = await readHead(tx);
  const entries = withFewLargeRows(await readPage(tx, sql`seq > ${from.seq}`), evidence);
  const failures: Failure[] = [];
  let reached = from;
  for (const entry of entries) {
    const broken = checkLink(reached, entry);
    if (broken) failures.push(broken);
    reached = { seq: entry.seq, hash: entry.hash };
  }
  const isLast = !(await tx.maybeOne(
    sql`select seq from tenant.ledger where seq > ${reached.seq} order by seq limit 1`,
  ));
  if (isLast && reached.hash !== head.hash) {
    const seq = Math.min(reached.seq + 1, head.seq);
    failures.push({ seq, reason: `The ledger does not end at its head: entry ${seq} is missing or was replaced.` });
  }
  // The first and last ranges are open, so that a row with no entry cannot hide outside them.
  const range = {
    after: from.seq === GENESIS.seq ? Number.MIN_SAFE_INTEGER : from.seq,
    upTo: isLast ? Number.MAX_SAFE_INTEGER : reached.seq,
  };
  const rows = await readRows(tx, evidence, range);
  for (const kind of evidence) failures.push(...checkRows(kind, rows, entries));
  const failure = earliest(...failures);
  const stateFailure = failure ? undefined : earliest(await checkStates(tx, range), await checkNodes(tx, range));
  return { entries, reached, head, isLast, failure, stateFailure };
}

export function earliest(...failures: (Failure | undefined)[]): Failure | undefined {
  return failures.filter((failure) => failure !== undefined).sort((a, b) => a.seq - b.seq)[0];
}
