// The Merkle tree of RFC 9162, section 2.1, with SHA-256. Hashes and leaves are in lowercase hex.
import { sha256 } from "#core";

// It runs twice for each entry of a ledger, and `Uint8Array.from` would take longer than the hash.
function bytesOf(hex: string): Uint8Array {
  const bytes = new Uint8Array(hex.length >> 1);
  for (let at = 0; at < bytes.length; at++) bytes[at] = Number.parseInt(hex.slice(at * 2, at * 2 + 2), 16);
  return bytes;
}

export const leafHash = (leaf: string): string => sha256(bytesOf(`00${leaf}`));

export const nodeHash = (left: string, right: string): string => sha256(bytesOf(`01${left}${right}`));

export interface TreeHead {
  size: number;
  root: string;
}

// Sizes may pass 2³², where JavaScript's shifts would wrap.
const half = (number: number): number => Math.floor(number / 2);
const isOdd = (number: number): boolean => number % 2 === 1;

/** Whether each hash of a path lies left of the way up from `node`. Nothing, unless `length` hashes reach the root. */
function sidesOf(node: number, lastNode: number, length: number): boolean[] | undefined {
  const sides: boolean[] = [];
  for (let at = node, last = lastNode; last > 0; at = half(at), last = half(last)) {
    // The last node of a level has no sibling if it is a left child.
    if (isOdd(at) || at < last) sides.push(isOdd(at));
  }
  return sides.length === length ? sides : undefined;
}

/** Section 2.1.3.2: whether `leaf` is leaf number `index`, counted from 0. */
export function isIncluded(leaf: string, index: number, path: string[], { size, root }: TreeHead): boolean {
  const sides = index >= 0 && index < size && sidesOf(index, size - 1, path.length);
  if (!sides) return false;
  return (
    path.reduce((hash, other, at) => (sides[at] ? nodeHash(other, hash) : nodeHash(hash, other)), leafHash(leaf)) ===
    root
  );
}

/** Section 2.1.4.2: whether the later tree begins with all the leaves of the earlier one. */
export function isConsistent(earlier: TreeHead, later: TreeHead, proof: string[]): boolean {
  if (earlier.size < 1 || earlier.size > later.size) return false;
  if (earlier.size === later.size) return proof.length === 0 && earlier.root === later.root;
  let [node, last] = [earlier.size - 1, later.size - 1];
  while (isOdd(node)) [node, last] = [half(node), half(last)];
  // An earlier tree that is whole is itself the node from which the proof goes up.
  const [start, ...path] = node === 0 ? [earlier.root, ...proof] : proof;
  const sides = sidesOf(node, last, path.length);
  if (start === undefined || !sides) return false;
  let [before, after] = [start, start];
  for (const [at, other] of path.entries()) {
    if (sides[at]) before = nodeHash(other, before);
    after = sides[at] ? nodeHash(other, after) : nodeHash(after, other);
  }
  return before === earlier.root && after === later.root;
}
