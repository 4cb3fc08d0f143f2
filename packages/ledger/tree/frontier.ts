import { leafHash, nodeHash } from "#proof";

/** A whole subtree: the 2^`level` entries that end with `lastSeq`. */
export interface Place {
  level: number;
  lastSeq: number;
}

export interface TreeNode extends Place {
  hash: string;
}

/** The whole subtrees that make up the entries in (after, upTo], largest first. */
export function peaksOf(after: number, upTo: number): Place[] {
  if (after >= upTo) return [];
  const level = (upTo - after).toString(2).length - 1;
  const lastSeq = after + 2 ** level;
  return [{ level, lastSeq }, ...peaksOf(lastSeq, upTo)];
}

export const joinPeaks = (hashes: string[]): string => hashes.reduceRight((right, left) => nodeHash(left, right));

/** The right edge of a tree, which is all that is needed to add entries to it. */
export class Frontier {
  constructor(
    private seq = 0,
    private readonly peaks: TreeNode[] = [],
  ) {}

  /** Adds the next entry, and gives the nodes that it completes. */
  add(entryHash: string): TreeNode[] {
    let node: TreeNode = { level: 0, lastSeq: ++this.seq, hash: leafHash(entryHash) };
    const completed = [node];
    for (let left = this.peaks.at(-1); left?.level === node.level; left = this.peaks.at(-1)) {
      this.peaks.pop();
      node = { level: node.level + 1, lastSeq: this.seq, hash: nodeHash(left.hash, node.hash) };
      completed.push(node);
    }
    this.peaks.push(node);
    return completed;
  }

  get root(): string {
    return joinPeaks(this.peaks.map(({ hash }) => hash));
  }
}
