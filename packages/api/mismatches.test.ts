import { expect, it } from "vitest";
import { digestOf, sha256 } from "#core";
import { mismatchesOf } from "./mismatches.ts";

function reading() {
  const [definition, draft] = [{ name: "file", effect: "consequential" }, { content: "Prüfung ✓" }];
  const subject = { draft: { id: "draft", digest: sha256(draft.content) } };
  const request = { tenant: "acme", requester: "author", definition: digestOf(definition), input: { n: 1 }, subject };
  const approval = { id: "one", digest: digestOf(request), requester: { id: "author" }, definition, request };
  return { id: "one", tenantId: "acme", approval, draft };
}

const set = Object.assign;

it("agrees with the server's digests", async () => {
  expect(await mismatchesOf(reading())).toEqual([]);
});

it.each([
  ["not the request that you asked for", (r) => set(r, { id: "two" })],
  ["does not match its digest", (r) => set(r.approval.request.input, { n: 2 })],
  ["The command is not", (r) => set(r.approval.definition, { effect: "read" })],
  ["The requester is not", (r) => set(r.approval.requester, { id: "admin" })],
  ["another organisation", (r) => set(r, { tenantId: "globex" })],
  ["The draft is not", (r) => set(r.draft, { content: "" })],
  ["The draft is not", (r) => set(r, { draft: undefined })],
])("finds: %s", async (finding, change) => {
  const changed = reading();
  change(changed);
  expect(await mismatchesOf(changed)).toEqual([expect.stringContaining(finding)]);
});
