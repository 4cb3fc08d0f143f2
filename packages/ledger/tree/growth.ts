import type { LedgerEntry } from "#api";
import { TREE_PAGE_ENTRIES, TREE_STEP_MS } from "#core";
import { type Database, enqueue, type Tx } from "#db";
import { readHead } from "../entry.ts";
import { readSource, storeNodes } from "./store.ts";
import { nodesEndingIn } from "./tree.ts";

export const TREE_JOB = "grow_tree";

const queueOf = (tx: Tx): string => `tree ${tx.tenantId}`;

/** All that the tree costs a write. The job has no key, for which the write could have to wait. */
export async function onEntryForTree(tx: Tx, { seq }: LedgerEntry): Promise<void> {
  if (seq % TREE_PAGE_ENTRIES === 0) await enqueue(tx, TREE_JOB, "", { queue: queueOf(tx) });
}

/** For entries that queued no job: those of release 0.1.0, and those from a backup. */
export async function growTreeIfBehind(tx: Tx): Promise<void> {
  if ((await readHead(tx)).seq - (await readSource(tx)).storedUpTo >= TREE_PAGE_ENTRIES)
    await enqueue(tx, TREE_JOB, "", { queue: queueOf(tx), isOnly: true });
}

/** Says whether there may be more. The tree ends before a missing entry, which a check of the ledger reports. */
async function addPage(tx: Tx): Promise<boolean> {
  const source = await readSource(tx);
  const upTo = source.storedUpTo + TREE_PAGE_ENTRIES;
  const nodes = await nodesEndingIn(source, source.storedUpTo, upTo);
  if (nodes.length > 0) await storeNodes(tx, nodes);
  return nodes.at(-1)?.lastSeq === upTo;
}

/** Takes no lock that a write needs. It works for a few seconds, and leaves the rest to another job. */
export async function growTree(db: Database, tenantId: string): Promise<void> {
  const deadline = Date.now() + TREE_STEP_MS;
  while (await db.withTenant(tenantId, "write", addPage)) {
    if (Date.now() > deadline) return db.withTenant(tenantId, "write", growTreeIfBehind);
  }
}
