import { sql, type Tx } from "#db";
import type { Failure, SeqRange } from "../failure.ts";
import type { TreeNode } from "./frontier.ts";
import { readSource } from "./store.ts";
import { keyOf, nodesEndingIn, wholeBlocks } from "./tree.ts";

/** Holds the stored nodes that end in a range against the entries, and against the nodes of earlier ranges. */
export async function checkNodes(tx: Tx, { after, upTo }: SeqRange): Promise<Failure | undefined> {
  const source = await readSource(tx);
  if (source.storedUpTo <= after) return undefined;
  const stored = await tx.all<TreeNode>(sql`
    select level, last_seq, hash from tenant.ledger_nodes where last_seq > ${after} and last_seq <= ${upTo}`);
  const expected = await nodesEndingIn(source, wholeBlocks(Math.max(after, 0)), Math.min(upTo, source.storedUpTo));
  const onlyIn = (nodes: TreeNode[], others: TreeNode[]): TreeNode[] =>
    nodes.filter((node) => !others.some((other) => keyOf(other) === keyOf(node) && other.hash === node.hash));
  const [wrong] = [...onlyIn(stored, expected), ...onlyIn(expected, stored)].sort(
    (a, b) => a.lastSeq - b.lastSeq || a.level - b.level,
  );
  if (!wrong) return undefined;
  const seq = Math.max(1, wrong.lastSeq - 2 ** wrong.level + 1);
  return { seq, reason: `The tree's node over entries ${seq} to ${wrong.lastSeq} is missing, or does not match them.` };
}
