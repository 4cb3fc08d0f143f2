import { Refusal } from "#core";
import { nodeHash } from "#proof";
import { Frontier, joinPeaks, type Place, peaksOf, type TreeNode } from "./frontier.ts";

/** Nodes of this level and above are stored. Lower ones are worked out from the block of entries under such a node. */
export const STORED_LEVEL = 8;
export const BLOCK_ENTRIES = 2 ** STORED_LEVEL;

export const wholeBlocks = (entries: number): number => entries - (entries % BLOCK_ENTRIES);

export interface TreeSource {
  /** Every node of a stored level that ends at or before this entry is stored. */
  readonly storedUpTo: number;
  nodes(places: Place[]): Promise<TreeNode[]>;
  /** The hashes of the entries in (after, upTo], as far as none is missing. */
  leaves(after: number, upTo: number): Promise<string[]>;
}

export class DamagedTree extends Refusal {
  constructor() {
    super("conflict", "The ledger and its tree do not agree, so no proof can be made. Run a full check of the ledger.");
  }
}

/** The entries in (after, upTo], which are a subtree in the sense of RFC 9162. */
type Span = [after: number, upTo: number];

/** Where RFC 9162 divides a span: after the largest power of two that is less than its length. */
const middleOf = ([after, upTo]: Span): number => after + 2 ** ((upTo - after - 1).toString(2).length - 1);

/** Section 2.1.3.1. */
function inclusionSpans(seq: number, [after, upTo]: Span): Span[] {
  if (upTo - after === 1) return [];
  const middle = middleOf([after, upTo]);
  return seq <= middle
    ? [...inclusionSpans(seq, [after, middle]), [middle, upTo]]
    : [...inclusionSpans(seq, [middle, upTo]), [after, middle]];
}

/** Section 2.1.4.1. */
function consistencySpans(from: number, [after, upTo]: Span): Span[] {
  if (from === upTo) return after === 0 ? [] : [[after, upTo]];
  const middle = middleOf([after, upTo]);
  return from <= middle
    ? [...consistencySpans(from, [after, middle]), [middle, upTo]]
    : [...consistencySpans(from, [middle, upTo]), [after, middle]];
}

export const keyOf = ({ level, lastSeq }: Place): string => `${level} ${lastSeq}`;

/** The tree of a ledger's first `size` entries. It reads only what a proof needs, and each thing once. */
export class Tree {
  readonly #known = new Map<string, string>();

  constructor(
    private readonly source: TreeSource,
    readonly size: number,
  ) {}

  async root(): Promise<string> {
    return joinPeaks(await this.#hashes([[0, this.size]]));
  }

  inclusion(seq: number): Promise<string[]> {
    return this.#hashes(inclusionSpans(seq, [0, this.size]));
  }

  consistency(from: number): Promise<string[]> {
    return this.#hashes(consistencySpans(from, [0, this.size]));
  }

  #learn(nodes: TreeNode[]): void {
    for (const node of nodes) this.#known.set(keyOf(node), node.hash);
  }

  /** The places whose hashes are not known yet, and can be read from the stored nodes, at or below these. */
  #storedUnder(places: Place[]): Place[] {
    return places.flatMap((place) => {
      if (place.level < STORED_LEVEL || this.#known.has(keyOf(place))) return [];
      return place.lastSeq <= this.source.storedUpTo ? [place] : this.#storedUnder(childrenOf(place));
    });
  }

  async #hashes(spans: Span[]): Promise<string[]> {
    const peaks = spans.map(([after, upTo]) => peaksOf(after, upTo));
    const stored = this.#storedUnder(peaks.flat());
    if (stored.length > 0) this.#learn(await this.source.nodes(stored));
    const hashes: string[] = [];
    for (const places of peaks) {
      const parts: string[] = [];
      for (const place of places) parts.push(await this.#hash(place));
      hashes.push(joinPeaks(parts));
    }
    return hashes;
  }

  async #hash(place: Place): Promise<string> {
    if (!this.#known.has(keyOf(place))) await this.#workOut(place);
    const hash = this.#known.get(keyOf(place));
    if (hash === undefined) throw new DamagedTree();
    return hash;
  }

  async #workOut(place: Place): Promise<void> {
    if (place.level <= STORED_LEVEL) {
      const after = wholeBlocks(place.lastSeq - 1);
      const block = new Frontier(after);
      const leaves = await this.source.leaves(after, Math.min(after + BLOCK_ENTRIES, this.size));
      for (const leaf of leaves) this.#learn(block.add(leaf));
    } else if (place.lastSeq > this.source.storedUpTo) {
      const [left, right] = childrenOf(place);
      this.#learn([{ ...place, hash: nodeHash(await this.#hash(left), await this.#hash(right)) }]);
    }
  }
}

const childrenOf = ({ level, lastSeq }: Place): [Place, Place] => [
  { level: level - 1, lastSeq: lastSeq - 2 ** (level - 1) },
  { level: level - 1, lastSeq },
];

/** The nodes to store for the entries in (after, upTo], from those stored before. `after` ends a block. */
export async function nodesEndingIn(source: TreeSource, after: number, upTo: number): Promise<TreeNode[]> {
  const peaks = await source.nodes(peaksOf(0, after));
  const frontier = new Frontier(
    after,
    peaks.sort((a, b) => a.lastSeq - b.lastSeq),
  );
  const leaves = await source.leaves(after, wholeBlocks(upTo));
  return leaves.flatMap((leaf) => frontier.add(leaf).filter(({ level }) => level >= STORED_LEVEL));
}
