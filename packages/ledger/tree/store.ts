import { MAX_UNSTORED_TREE_ENTRIES } from "#core";
import { sql, type Tx } from "#db";
import type { TreeNode } from "./frontier.ts";
import { Tree, type TreeSource } from "./tree.ts";

export async function readSource(tx: Tx): Promise<TreeSource> {
  const last = await tx.maybeOne<{ lastSeq: number }>(sql`
    select last_seq from tenant.ledger_nodes order by last_seq desc limit 1`);
  return {
    storedUpTo: last?.lastSeq ?? 0,
    nodes: (places) =>
      tx.all<TreeNode>(sql`
        select node.* from unnest(${places.map(({ lastSeq }) => lastSeq)}::bigint[],
          ${places.map(({ level }) => level)}::smallint[]) place (last_seq, level),
        lateral (select level, last_seq, hash from tenant.ledger_nodes
          where last_seq = place.last_seq and level = place.level limit 1) node`),
    async leaves(after, upTo) {
      const entries = await tx.all<{ seq: number; hash: string }>(sql`
        select seq, hash from tenant.ledger where seq > ${after} and seq <= ${upTo} order by seq`);
      return entries.filter(({ seq }, index) => seq === after + index + 1).map(({ hash }) => hash);
    },
  };
}

/** Nothing while so many entries have yet to join the tree that to hash them would hold up the caller. */
export async function readTree(tx: Tx, size: number): Promise<Tree | undefined> {
  const source = await readSource(tx);
  return size - source.storedUpTo > MAX_UNSTORED_TREE_ENTRIES ? undefined : new Tree(source, size);
}

export function storeNodes(tx: Tx, nodes: TreeNode[]): Promise<number> {
  return tx.run(sql`
    insert into tenant.ledger_nodes (level, last_seq, hash)
    select * from jsonb_to_recordset(${JSON.stringify(nodes)}) node (level smallint, "lastSeq" bigint, hash text)
    on conflict do nothing`);
}
