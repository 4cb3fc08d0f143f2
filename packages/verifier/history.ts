// The entries of a full bundle, which holds the whole ledger.
import { z } from "zod";
import { isEvent, type LedgerEntry } from "#api";
import { type ConsistencyProof, checkLink, contradiction, GENESIS } from "#proof";
import { type AnyReceipt, type Case, isFiling, requestUri } from "./case.ts";
import { inconsistency, type NamedCheckpoint } from "./checkpoints.ts";
import { AsWritten, Flaw, parseRecord } from "./flaws.ts";
import { GrowingTree } from "./growing-tree.ts";

const LedgerLine = z.strictObject({
  tenant: z.string(),
  seq: z.int(),
  at: z.iso.datetime(),
  type: z.string(),
  actor: AsWritten,
  subject: z.string(),
  data: AsWritten,
  prev: z.string(),
  hash: z.string(),
});

export function parseEntry({ receipt, ledgerPath }: Case, line: string, number: number): LedgerEntry {
  const entry = parseRecord(ledgerPath, `an entry on line ${number}`, LedgerLine, line).value;
  if (entry.tenant !== receipt.tenant) throw new Flaw(ledgerPath, `Entry ${entry.seq} is another tenant's.`);
  return entry;
}

function bearsOn(receipt: AnyReceipt, entry: LedgerEntry): boolean {
  const { seq, type, subject } = entry;
  if (seq === receipt.entry.seq || subject === requestUri(receipt)) return true;
  if (seq > receipt.entry.seq) return false;
  if (type.startsWith("passkey.")) {
    const signed = isFiling(receipt) ? receipt.decisions : [...receipt.decisions, ...receipt.resolutions];
    return signed.some(({ member }) => subject.endsWith(`/${member}`));
  }
  if (!isFiling(receipt)) return false;
  if (isEvent(entry, "draft.assembled")) return entry.data.digest === receipt.digest;
  return isEvent(entry, "document.uploaded") && receipt.documents.some(({ sha256 }) => sha256 === entry.data.sha256);
}

/** Follows the chain from its start through every checkpoint, and keeps only the entries that bear on the receipt. */
export async function readHistory(
  matter: Case,
  own: NamedCheckpoint | undefined,
  others: NamedCheckpoint[],
  proofs: ConsistencyProof[],
): Promise<LedgerEntry[]> {
  const { bundle, receipt, flaws, ledgerPath } = matter;
  const checkpoints = own ? [own, ...others] : others;
  const found = new Map<number, { hash: string; root?: string } | undefined>(
    checkpoints.map(({ seq }) => [seq, undefined]),
  );
  const tree = checkpoints.some(({ root }) => root !== undefined) ? new GrowingTree() : undefined;
  const entries: LedgerEntry[] = [];
  let reached = GENESIS;
  for await (const line of bundle.lines(ledgerPath)) {
    const entry = parseEntry(matter, line, reached.seq + 1);
    const broken = checkLink(reached, entry);
    if (broken) throw new Flaw(ledgerPath, broken.reason);
    tree?.add(entry.hash);
    if (found.has(entry.seq)) found.set(entry.seq, { hash: entry.hash, root: tree?.root() });
    if (bearsOn(receipt, entry)) entries.push(entry);
    reached = entry;
  }
  const objectionTo = (checkpoint: NamedCheckpoint): string | undefined => {
    const { seq, root } = checkpoint;
    if (own && seq > own.seq && proofs.some(({ from, to }) => from === own.seq && to === seq)) {
      return inconsistency(own, checkpoint, proofs);
    }
    const reason = contradiction(checkpoint, found.get(seq)?.hash);
    if (reason)
      return seq > reached.seq ? `${reason} If it is newer than the bundle, export the bundle again.` : reason;
    return root === undefined || root === found.get(seq)?.root
      ? undefined
      : `Its root is not that of the ledger's first ${seq} entries.`;
  };
  for (const checkpoint of checkpoints) {
    const objection = objectionTo(checkpoint);
    if (objection) flaws.add(checkpoint.file, objection);
  }
  if (own) flaws.unless(reached.seq <= own.seq, ledgerPath, "It goes on after its checkpoint.");
  return entries;
}
