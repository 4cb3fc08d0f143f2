import { expect, it } from "vitest";
import { KEYS, makeBundle, RESULT } from "../../test/support/compliance/made-bundle.ts";
import { compareCheckpoints } from "./consistency.ts";

const { checkpoint, consistency } = await makeBundle();
const honest = ({ from, to }) => consistency(from, to);

async function compare(kept, later, prove = honest) {
  const signed = { kept: { file: "kept", jws: await kept }, later: { file: "later", jws: await later } };
  return compareCheckpoints(signed, KEYS, async (range) => prove(range));
}

it("says that a ledger only grew, and claims less for a checkpoint with no root", async () => {
  const only = (words: string) => ({ ok: true, verdict: expect.stringContaining(words) });
  for (const seq of [3, 6]) expect(await compare(checkpoint(seq), checkpoint(6))).toMatchObject(only("only grew"));
  expect(await compare(checkpoint(3, { root: undefined }), checkpoint(6))).toMatchObject(only("only a full check"));
});

it.each([
  ["another hash for the same head", 6, { hash: RESULT }],
  ["another root for the same head", 6, { root: RESULT }],
  ["no root, and an entry that is not in the tree", 3, { root: undefined, hash: RESULT }],
])("finds a rewritten ledger by a checkpoint with %s", async (_, seq, changes) => {
  const obliging = (range) => ({ ...honest(range), entry: { ...honest(range).entry, hash: RESULT } });
  expect(await compare(checkpoint(seq, changes), checkpoint(6), obliging)).toMatchObject({ ok: false });
});

it.each([
  ["another organisation's", () => compare(checkpoint(3, { tenant: "globex" }), checkpoint(6))],
  ["earlier checkpoint first", () => compare(checkpoint(6, { at: "2999-01-01T00:00:00.000Z" }), checkpoint(3))],
  ["has no root", () => compare(checkpoint(3), checkpoint(6, { root: undefined }))],
  ["not from 3 to 6", () => compare(checkpoint(3), checkpoint(6), () => consistency(3, 5))],
  ["checkpoint in later", async () => compare(checkpoint(3), (await checkpoint(6)).replace(/\.[^.]+$/, ".AAAA"))],
])("gives no verdict, and says: %s", (words, attempt) => expect(attempt()).rejects.toThrow(words));
