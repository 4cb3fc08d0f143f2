import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isConsistent, isIncluded } from "#proof";
import { Frontier } from "./frontier.ts";
import { DamagedTree, keyOf, nodesEndingIn, Tree, wholeBlocks } from "./tree.ts";

/** Stores the nodes over the first `stored` leaves as the job does, `page` leaves at a time. */
async function sourceOf(leaves: string[], stored = 0, page = 256) {
  const nodes = new Map();
  const source = {
    storedUpTo: 0,
    leavesRead: 0,
    stored: nodes,
    nodes: async (places) => places.flatMap((place) => nodes.get(keyOf(place)) ?? []).reverse(),
    async leaves(after, upTo) {
      source.leavesRead += upTo - after;
      return leaves.slice(after, upTo);
    },
  };
  while (source.storedUpTo < wholeBlocks(stored)) {
    const upTo = Math.min(source.storedUpTo + page, stored);
    for (const node of await nodesEndingIn(source, source.storedUpTo, upTo)) nodes.set(keyOf(node), node);
    source.storedUpTo = wholeBlocks(upTo);
  }
  source.leavesRead = 0;
  return source;
}

// The values are Certificate Transparency's, as github.com/transparency-dev/merkle publishes them in `testonly`.
describe("the vectors of Certificate Transparency", () => {
  const LEAVES = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657", "606162636465666768696a6b6c6d6e6f"];
  const ROOTS = [
    "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
    "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
    "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
    "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
    "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
    "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
    "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
    "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328",
  ];
  // Each is named for the leaves that it covers.
  const n1 = "96a296d224f285c67bee93c30f8a309157f0daa35dc5b87e410b78630a09cfc7";
  const n4 = "bc1a0643b12e4d2d7c77918f44e0f4f79a838b6cf9ec5b5c283e1f4d88599e6b";
  const n23 = "5f083f0a1a33ca076a95279832580db3e0ef4584bdff1f54c8a360f50de3031e";
  const n45 = "0ebc5d3437fbe2db158b9f126a1d118e308181031d0a949f8dededebc558ef6a";
  const n67 = "ca854ea128ed050b41b35ffc1b87b8eb2bde461e9e3b5596ece6b9d5975a0ae0";
  const n4567 = "6b47aaf29ee3c2af9af889bc1fb9254dabd31177f16232dd6aab035ca39bf6e4";
  const head = (size) => ({ size, root: ROOTS[size - 1] });
  const treeOf = async (size) => new Tree(await sourceOf(LEAVES), size);

  it("gives each root", async () => {
    const frontier = new Frontier();
    for (const [index, root] of ROOTS.entries()) {
      frontier.add(LEAVES[index]);
      expect([frontier.root, await (await treeOf(index + 1)).root()]).toEqual([root, root]);
    }
  });

  it.each([
    [0, 1, []],
    [0, 2, [n1]],
    [1, 2, [ROOTS[0]]],
    [2, 3, [ROOTS[1]]],
    [1, 5, [ROOTS[0], n23, n4]],
    [0, 8, [n1, n23, n4567]],
    [5, 8, [n4, n67, ROOTS[3]]],
  ])("makes and accepts the proof of leaf %i among %i", async (index, size, path) => {
    expect(await (await treeOf(size)).inclusion(index + 1)).toEqual(path);
    expect(isIncluded(LEAVES[index], index, path, head(size))).toBe(true);
  });

  it.each([
    [1, 1, []],
    [1, 8, [n1, n23, n4567]],
    [2, 5, [n23, n4]],
    [6, 8, [n45, n67, ROOTS[3]]],
  ])("makes and accepts the proof from %i leaves to %i", async (from, to, path) => {
    expect(await (await treeOf(to)).consistency(from)).toEqual(path);
    expect(isConsistent(head(from), head(to), path)).toBe(true);
  });

  it("accepts no leaf past the end, and no earlier tree that is larger", () => {
    expect(isIncluded(LEAVES[0], 1, [], head(1))).toBe(false);
    expect(isConsistent({ ...head(1), size: 2 }, head(1), [])).toBe(false);
  });
});

describe("a tree with stored nodes", () => {
  const hash = (hex) => createHash("sha256").update(hex, "hex").digest("hex");
  const LEAVES = Array.from({ length: 2_100 }, (_, index) => hash(index.toString(16).padStart(4, "0")));
  const OTHER = hash("ff");

  // The definitions of RFC 9162, sections 2.1.1, 2.1.3.1 and 2.1.4.1, over lists.
  const remembered = new Map();
  function halves(leaves) {
    let k = 1;
    while (k * 2 < leaves.length) k *= 2;
    return [leaves.slice(0, k), leaves.slice(k), k];
  }
  function mth(leaves) {
    if (leaves.length === 1) return hash(`00${leaves[0]}`);
    const [key, [left, right]] = [leaves[0] + leaves.length, halves(leaves)];
    if (!remembered.has(key)) remembered.set(key, hash(`01${mth(left)}${mth(right)}`));
    return remembered.get(key);
  }
  function path(m, leaves) {
    if (leaves.length === 1) return [];
    const [left, right, k] = halves(leaves);
    return m < k ? [...path(m, left), mth(right)] : [...path(m - k, right), mth(left)];
  }
  function subproof(m, leaves, isWhole) {
    if (m === leaves.length) return isWhole ? [] : [mth(leaves)];
    const [left, right, k] = halves(leaves);
    return m <= k ? [...subproof(m, left, isWhole), mth(right)] : [...subproof(m - k, right, false), mth(left)];
  }

  const nearBoundary = fc.tuple(fc.integer({ min: 1, max: 8 }), fc.integer({ min: -1, max: 1 }));
  const count = fc.oneof(
    fc.integer({ min: 1, max: LEAVES.length }),
    nearBoundary.map(([blocks, off]) => blocks * 256 + off),
  );
  const damaged = (proof) => [
    [...proof, OTHER],
    ...proof.flatMap((_, at) => [proof.toSpliced(at, 1), proof.with(at, OTHER)]),
  ];

  it("has the RFC's root and proofs however much is stored, and no changed proof passes", async () => {
    const property = fc.asyncProperty(count, count, count, fc.constantFrom(256, 1_024), async (a, b, stored, page) => {
      const [seq, size] = [Math.min(a, b), Math.max(a, b)];
      const leaves = LEAVES.slice(0, size);
      const tree = new Tree(await sourceOf(LEAVES, stored, page), size);
      const [inclusion, consistency] = [await tree.inclusion(seq), await tree.consistency(seq)];
      const earlier = { size: seq, root: mth(leaves.slice(0, seq)) };
      const later = { size, root: mth(leaves) };
      expect(await tree.root()).toBe(later.root);
      expect(inclusion).toEqual(path(seq - 1, leaves));
      expect(consistency).toEqual(subproof(seq, leaves, true));

      expect(isIncluded(leaves[seq - 1], seq - 1, inclusion, later)).toBe(true);
      expect(isConsistent(earlier, later, consistency)).toBe(true);
      expect([
        isIncluded(OTHER, seq - 1, inclusion, later),
        isIncluded(leaves[seq - 1], seq, inclusion, later),
        isIncluded(leaves[seq - 1], seq - 2, inclusion, later),
        isConsistent({ ...earlier, root: OTHER }, later, consistency),
        isConsistent(earlier, { ...later, root: OTHER }, consistency),
        ...damaged(inclusion).map((proof) => isIncluded(leaves[seq - 1], seq - 1, proof, later)),
        ...damaged(consistency).map((proof) => isConsistent(earlier, later, proof)),
      ]).not.toContain(true);
    });
    await fc.assert(property, { seed: 9162, numRuns: 30 });
  });

  it("reads only the block of the entry and the last one", async () => {
    const source = await sourceOf(LEAVES, LEAVES.length);
    await new Tree(source, LEAVES.length).inclusion(700);
    expect(source.leavesRead).toBe(256 + (LEAVES.length % 256));
  });

  it("refuses if a node or an entry is missing", async () => {
    const source = await sourceOf(LEAVES, 1_024);
    source.stored.delete("10 1024");
    await expect(new Tree(source, 1_030).root()).rejects.toThrow(DamagedTree);
    await expect(new Tree(await sourceOf(LEAVES.slice(0, 9)), 10).root()).rejects.toThrow(DamagedTree);
  });
});
