// The entries of a small bundle, each of which has a proof that it is in the ledger's tree.
import type { LedgerEntry } from "#api";
import { MAX_BUNDLE_RECORD_BYTES } from "#core";
import { BUNDLE_PATHS, type ConsistencyProof, GENESIS, hashEntry, isIncluded, Proofs, SMALL_PATHS } from "#proof";
import { type Case, requestUri } from "./case.ts";
import { inconsistency, type NamedCheckpoint } from "./checkpoints.ts";
import { Flaw, parseRecord } from "./flaws.ts";
import { parseEntry } from "./history.ts";

async function readEntries(matter: Case): Promise<LedgerEntry[]> {
  const { bundle, ledgerPath: path } = matter;
  if (bundle.file(path).size > MAX_BUNDLE_RECORD_BYTES)
    throw new Flaw(path, "It is too large to be what its name says.");
  const entries: LedgerEntry[] = [];
  for await (const line of bundle.lines(path)) {
    const entry = parseEntry(matter, line, entries.length + 1);
    const { seq } = entry;
    const before = entries.at(-1) ?? GENESIS;
    if (seq <= before.seq) throw new Flaw(path, `Entry ${seq} is out of order.`);
    if (entry.hash !== hashEntry(entry)) throw new Flaw(path, `Entry ${seq} was changed: its hash does not match.`);
    if (seq === before.seq + 1 && entry.prev !== before.hash) {
      throw new Flaw(path, `Entry ${seq} does not follow entry ${before.seq}.`);
    }
    entries.push(entry);
  }
  return entries;
}

/** A tree shows that entries are in the ledger, and never that others are not. The receipt's list stands in for that. */
function checkListed({ receipt, flaws, ledgerPath }: Case, entries: LedgerEntry[]): void {
  if (!receipt.entries) return;
  const [listed, present] = [new Set(receipt.entries), new Set(entries.map(({ seq }) => seq))];
  for (const seq of listed)
    flaws.unless(present.has(seq), ledgerPath, `It lacks entry ${seq}, which the receipt lists.`);
  for (const { seq, subject } of entries) {
    const isOwn = subject === requestUri(receipt) && seq < receipt.entry.seq;
    flaws.unless(
      !isOwn || listed.has(seq),
      ledgerPath,
      `Entry ${seq} is about the request, and the receipt does not list it.`,
    );
  }
}

export async function readIncluded(
  matter: Case,
  own: NamedCheckpoint | undefined,
  others: NamedCheckpoint[],
  givenProofs: ConsistencyProof[],
): Promise<LedgerEntry[]> {
  const { bundle, flaws } = matter;
  const entries = await readEntries(matter);
  checkListed(matter, entries);
  const path = SMALL_PATHS.proofs;
  const { inclusion, consistency } = parseRecord(path, "proofs", Proofs, await bundle.text(path)).value;
  if (!own) return entries;
  if (!own.root) throw new Flaw(BUNDLE_PATHS.checkpoint, "It has no root, which a small bundle needs.");
  flaws.unless(inclusion.length === entries.length, path, "It does not have one proof for each entry.");
  for (const [index, { seq, hash }] of entries.entries()) {
    const proof = inclusion[index];
    const holds = proof?.seq === seq && isIncluded(hash, seq - 1, proof.path, { size: own.seq, root: own.root });
    flaws.unless(holds, path, `It does not show that entry ${seq} is in the ledger.`);
    flaws.unless(seq !== own.seq || hash === own.hash, own.file, `It has another hash for entry ${seq}.`);
  }
  for (const other of others) {
    const differs = entries.some(({ seq, hash }) => seq === other.seq && hash !== other.hash);
    const objection = inconsistency(own, other, [...consistency, ...givenProofs]);
    if (objection || differs) flaws.add(other.file, objection ?? `It has another hash for entry ${other.seq}.`);
  }
  return entries;
}
