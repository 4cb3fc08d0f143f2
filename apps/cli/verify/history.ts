import { z } from "zod";
import { isEvent, type LedgerEntry } from "#api";
import { BUNDLE_PATHS, type Checkpoint, checkLink, contradiction, GENESIS, type Receipt } from "#ledger";
import type { Bundle } from "./files.ts";
import { Flaw, type Flaws, parseRecord } from "./flaws.ts";

/** A checkpoint whose signature held, and the file that it came from. */
export interface NamedCheckpoint extends Checkpoint {
  file: string;
}

const LedgerLine = z.strictObject({
  tenant: z.string(),
  seq: z.int(),
  at: z.iso.datetime(),
  type: z.string(),
  actor: z.looseObject({ member: z.string().optional() }),
  subject: z.string(),
  data: z.record(z.string(), z.unknown()),
  prev: z.string(),
  hash: z.string(),
});

function bearsOn(receipt: Receipt, entry: LedgerEntry): boolean {
  const { seq, type, subject } = entry;
  if (seq === receipt.entry.seq || subject === `approvals://requests/${receipt.request.id}`) return true;
  if (seq > receipt.entry.seq) return false;
  if (isEvent(entry, "draft.assembled")) return entry.data.digest === receipt.digest;
  if (isEvent(entry, "document.uploaded")) return receipt.documents.some(({ sha256 }) => sha256 === entry.data.sha256);
  return type.startsWith("passkey.") && receipt.decisions.some(({ member }) => subject.endsWith(`/${member}`));
}

/** Follows the chain from its start through every checkpoint, and keeps only the entries that bear on the filing. */
export async function readHistory(
  bundle: Bundle,
  receipt: Receipt,
  checkpoints: NamedCheckpoint[],
  flaws: Flaws,
): Promise<{ entries: LedgerEntry[]; length: number }> {
  const path = BUNDLE_PATHS.ledger;
  const hashes = new Map<number, string | undefined>(checkpoints.map(({ seq }) => [seq, undefined]));
  const entries: LedgerEntry[] = [];
  let reached = GENESIS;
  for await (const line of bundle.lines(path)) {
    const entry: LedgerEntry = parseRecord(path, `an entry on line ${reached.seq + 1}`, LedgerLine, line).value;
    const broken = checkLink(reached, entry);
    if (broken) throw new Flaw(path, broken.reason);
    if (entry.tenant !== receipt.tenant) throw new Flaw(path, `Entry ${entry.seq} is another tenant's.`);
    if (hashes.has(entry.seq)) hashes.set(entry.seq, entry.hash);
    if (bearsOn(receipt, entry)) entries.push(entry);
    reached = entry;
  }
  for (const checkpoint of checkpoints) {
    const reason = contradiction(checkpoint, hashes.get(checkpoint.seq));
    const later = checkpoint.seq > reached.seq ? " If it is newer than the bundle, export the bundle again." : "";
    if (checkpoint.tenant !== receipt.tenant) flaws.add(checkpoint.file, "It is a checkpoint of another tenant.");
    else if (reason) flaws.add(checkpoint.file, reason + later);
  }
  return { entries, length: reached.seq };
}
