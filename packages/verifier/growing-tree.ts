import { leafHash, nodeHash } from "#proof";

/** The Merkle tree of the leaves so far. It keeps only the roots of its whole subtrees, largest first. */
export class GrowingTree {
  readonly #peaks: string[] = [];
  #size = 0;

  add(leaf: string): void {
    let node = leafHash(leaf);
    for (let count = this.#size; count % 2 === 1; count = (count - 1) / 2) {
      node = nodeHash(this.#peaks.pop() as string, node);
    }
    this.#peaks.push(node);
    this.#size += 1;
  }

  root(): string {
    return this.#peaks.reduceRight((right, left) => nodeHash(left, right));
  }
}
