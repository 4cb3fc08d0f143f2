import { buffer } from "node:stream/consumers";
import { afterAll, describe, expect, it } from "vitest";
import { jsonFile } from "#ledger";
import {
  APPROVED,
  KEYS,
  makeBundle,
  PAID,
  RESOLVED,
  RESULT,
  relisted,
  stampOf,
} from "../../test/support/compliance/made-bundle.ts";
import { openAuthorities } from "../../test/support/upstreams/timestamp-authority.ts";
import { readReply } from "../proof/timestamp/messages.ts";
import { reportOf } from "./report.ts";
import { verifyFiles } from "./verify.ts";

async function* listed(files) {
  for (const [path, bytes] of Object.entries(files)) yield { path, size: bytes.length, read: () => [bytes] };
}

/** The verdict's words. */
async function said(files, trusted = {}) {
  const verdict = await verifyFiles(listed(files), { keys: KEYS, kept: [], ...trusted });
  const { verdict: first, failures, facts, passages } = reportOf(verdict, "bundle");
  const others = passages.flatMap(({ heading, lines, quote }) => [heading, ...lines, quote]);
  return [first, ...failures, ...facts.map((fact) => fact.join(": ")), ...others].join("\n");
}

const holding = (words: string) => expect.stringMatching(new RegExp(`^The bundle holds[^]*${words}`));
const failing = (words: string) => expect.stringMatching(new RegExp(`^The bundle does not hold[^]*${words}`));
const SELF = ["opened", "approve cy", "approve ben", "approved", "done"];
const resolved = { steps: RESOLVED, outcome: "failed" };
const paid = await makeBundle();

describe("a request's bundle", () => {
  it.each([
    ["bank_pay[^]*It ran[^]*amount.: 1200[^]*Approved by ANA[^]*a password[^]*their passkey[^]*Approved by BEN", {}],
    ["Not checked[^]*no other decision[^]*no passkey had been withdrawn[^]*would show that it was not rewritten", {}],
    [RESULT, { steps: [...APPROVED, "running", "not_sent", "running", "done"] }],
    ["It failed[^]*no answer is known", { steps: [...APPROVED, "running", "failed"], outcome: "failed" }],
    ["not known[^]*no later outcome", { steps: [...APPROVED, "running", "unknown"], outcome: "unknown" }],
    ["people found that it did not take effect[^]*Resolved by BEN[^]*their passkey", resolved],
    ["answered later that it ran", { steps: [...RESOLVED, "corrected"] }],
    ["fewer than, or others than", { steps: [...APPROVED, "running", "unknown", "resolve dee done"] }],
    ["in which it was not yet approved", { steps: ["opened", "restore", "report ana done", "resolve ben done"] }],
    ["asked for it themselves", { steps: SELF, rule: { selfConfirm: true } }],
    ["asked for it themselves", { steps: SELF, rule: { requesterMayApprove: true } }],
    // It began to run in its fifth second, and ended in its sixth.
    ["It ran", { rule: { expiresInSeconds: 5 } }],
    ["It ran", { steps: [...APPROVED, "remove ana", "done"] }],
    ["__proto__", { input: JSON.parse('{"__proto__": {"to": "another account"}}') }],
  ])("holds, and says: %s", async (words, how) => {
    expect(await said((await makeBundle(how)).files)).toEqual(holding(words));
  });

  it("holds with an input that would be too large to read if it were indented", async () => {
    const input = Array.from({ length: 55 }).reduce((inner) => ({ inner }), Array(150_000).fill(0));
    const { files } = await makeBundle({ input });
    const request = await buffer(jsonFile("request.json", JSON.parse(files["request.json"])).chunks);
    const written = listed(await relisted({ ...files, "request.json": request }));
    expect((await verifyFiles(written, { keys: KEYS, kept: [] })).failures).toEqual([]);
  });

  const changing = (changes) => ({ edit: (receipt) => Object.assign(receipt, changes) });
  it.each([
    ["needs 3 approver", { rule: { quorum: 3 } }],
    ["not let the requester approve", { steps: SELF }],
    ["could not approve", { steps: ["opened", "approve ana", "approve dee", "approved", "done"] }],
    ["Who may approve is not", changing({ eligible: ["ana", "ben"] })],
    ["not the one that the request opened under", changing({ rule: { quorum: 1, expiresInSeconds: 600 } })],
    ["another command", changing({ command: "bank_read" })],
    ["Someone else asked", changing({ requester: { id: "dee", name: "DEE", email: null } })],
    ["Its result is not", changing({ result: "0".repeat(64) })],
    ["not record the outcome", { outcome: "failed" }],
    ["not record the outcome", changing({ at: "2020-01-01T00:00:00.000Z" })],
    ["not record the outcome", { edit: ({ entry }) => Object.assign(entry, { hash: RESULT }) }],
    ["had expired", { rule: { expiresInSeconds: 4 } }],
    ["had expired", { steps: [...APPROVED, "shortened", "done"] }],
    ["cannot follow while the request is pending", { steps: ["opened", "approve ana", "approve ben", "done"] }],
    ["approval.withdrawn. cannot follow", { steps: [...APPROVED, "withdrawn", "done"] }],
    ["cannot follow while the request is done", { steps: [...PAID, "running", "done"] }],
    ["does not hold a decision", { editRecord: ({ passkey }) => (passkey.clientDataJSON += "=") }],
    ["requires a passkey", { rule: { requirePasskey: true }, unsigned: ["ben"] }],
    ["enrolled for this person", { steps: ["remove ana", ...PAID] }],
    [
      "resolutions/01.json: .* enrolled",
      { steps: [...APPROVED, "running", "unknown", "remove ana", "resolve ana done"] },
    ],
    ["not let the requester resolve", { steps: [...APPROVED, "running", "unknown", "resolve cy done"] }],
    [
      "not resolved as it says",
      { steps: [...APPROVED, "running", "unknown", "report ana failed", "resolve ben done"] },
    ],
    ["last finding", { steps: [...APPROVED, "running", "unknown", "report ana done", "resolve ana done"] }],
    ["leaves out the resolution", { ...resolved, edit: ({ resolutions }) => resolutions.pop() }],
    ["resolves another", { ...resolved, editRecord: (one) => one.outcome && Object.assign(one, { approvalId: "r2" }) }],
    ["receipt does not list it", { edit: ({ entries }) => entries.splice(-2, 1) }],
    [
      "It is out of date",
      {
        steps: [...APPROVED, "running", "unknown", "done"],
        edit: (receipt, own) => Object.assign(receipt, { outcome: "unknown", entry: own.at(-2), at: own.at(-2).at }),
      },
    ],
  ])("from a faulty server fails with: %s", async (words, how) => {
    expect(await said((await makeBundle(how)).files)).toEqual(failing(words));
  });
});

describe("someone who can sign the manifest and the checkpoint again, and not the receipt,", () => {
  it("cannot remove a file, or take one from a similar bundle", async () => {
    const [{ files }, other] = [await makeBundle(resolved), await makeBundle({ ...resolved, input: { amount: 1 } })];
    other.files["definition.json"] = "{}";
    for (const path of Object.keys(files).filter((name) => name !== "manifest.jws")) {
      expect(await said(await relisted({ ...files, [path]: undefined }))).toEqual(failing("It is missing"));
      if (path !== "README.txt")
        expect(await said(await relisted({ ...files, [path]: other.files[path] })), path).toEqual(failing(""));
    }
  });

  it("cannot leave out an entry, such as a passkey's removal", async () => {
    const { files, own, showing } = await makeBundle({ steps: ["remove ana", ...PAID] });
    for (const gone of own) {
      const rest = showing(own.filter((entry) => entry !== gone));
      expect(await said(await relisted({ ...files, ...rest }))).toEqual(failing(`lacks entry ${gone.seq},`));
    }
  });

  const [first, ...others] = paid.own;
  it.each([
    ["does not name it", () => ({ "decisions/03.json": paid.files["decisions/01.json"] })],
    ["never both", () => ({ "ledger.jsonl": paid.full["ledger.jsonl"] })],
    ["Entry 4 was changed", () => paid.showing([{ ...first, actor: {} }, ...others])],
    ["Entry 4 was changed", () => paid.showing([{ ...first, data: { ...first.data, ["__proto__"]: 1 } }, ...others])],
    ["Entry 4 is out of order", () => paid.showing([first, ...paid.own])],
    ["one proof for each entry", () => ({ "proofs.json": paid.showing([...paid.own, first])["proofs.json"] })],
    [
      "entry 4 is in the ledger",
      async () => ({ "checkpoint.jws": await paid.checkpoint(paid.size, { root: RESULT }) }),
    ],
    ["has no root", async () => ({ "checkpoint.jws": await paid.checkpoint(paid.size, { root: undefined }) })],
    ["another tenant", async () => ({ "checkpoint.jws": await paid.checkpoint(paid.size, { tenant: "other" }) })],
  ])("fails with: %s", async (words, changes) => {
    expect(await said(await relisted({ ...paid.files, ...(await changes()) }))).toEqual(failing(words));
  });

  it("cannot pass it off as another request's", async () => {
    expect(await said(await relisted(paid.files, { tenant: "acme", request: "r2" }))).toEqual(
      failing("another request"),
    );
  });
});

describe("a kept checkpoint", () => {
  const { files, full, seq, size, checkpoint, consistency } = paid;
  const keeping = async (count: number, changes = {}, proofs = []) => ({
    kept: [{ file: "kept", jws: await checkpoint(count, changes) }],
    consistency: proofs,
  });

  it("of any size is tied to a bundle by a proof, and fails with a wrong root", async () => {
    for (const count of [1, 7, 8, size, size + 3]) {
      const proofs = [count <= size ? consistency(count) : consistency(size, count)];
      for (const bundle of [files, full]) {
        expect(await said(bundle, await keeping(count, {}, proofs))).toEqual(holding("1, all in the ledger"));
        expect(await said(bundle, await keeping(count, { root: RESULT }, proofs))).toEqual(failing("kept: "));
      }
    }
  });

  it("takes the bundle's own proof, and without one says how to get it", async () => {
    expect(await said(files, await keeping(seq - 1))).toEqual(holding("older than the receipt"));
    expect(await said(files, await keeping(5))).toEqual(failing(`consistency.from=5&to=${size} .* since=5`));
    expect(await said(files, await keeping(size + 1))).toEqual(failing(`from=${size}&to=${size + 1}`));
    expect(await said(files, await keeping(seq, { hash: RESULT }))).toEqual(failing("another hash"));
  });

  it("of 0.1.0 shows only that its entry is in the tree, and the verdict says so", async () => {
    const [old, proof] = [{ root: undefined }, consistency(2)];
    expect(await said(files, await keeping(2, old, [proof]))).toEqual(holding("entries before entry 2"));
    expect(await said(full, await keeping(2, old))).not.toContain("Not checked");
    const forged = { ...proof, entry: { ...proof.entry, hash: RESULT } };
    expect(await said(files, await keeping(2, { ...old, hash: RESULT }, [forged]))).toEqual(failing("rewritten"));
    expect(await said(files, await keeping(size + 1, old, [consistency(size, size + 1)]))).toEqual(failing("no root"));
  });
});

describe("a timestamp", () => {
  const { certify, reply, pem, close } = openAuthorities();
  afterAll(close);
  const naming = (name: string) => ({ certificate: Buffer.from(pem(name)) });
  const stamp = async (checkpoint) => stampOf(await checkpoint, (query) => reply("clock", query));

  it("counts only if the named authority stamped a checkpoint of this ledger that covers the receipt", async () => {
    await Promise.all([certify("clock", "stamps"), certify("other", "stamps")]);
    const { files, full, seq, size, checkpoint } = paid;
    const good = await stamp(checkpoint(seq));
    const withStamp = async (added, trusted = naming("clock"), bundle = files) =>
      said(await relisted({ ...bundle, ...added }), trusted);
    expect(await withStamp(good)).toEqual(holding("existed by .* says CN=clock[^]*not rewritten since"));
    const [, by] = (await withStamp(good)).match(/existed by (.*) UTC/);
    expect(Date.parse(`${by}Z`)).toBeGreaterThanOrEqual(readReply(good["timestamp/response.tsr"]).at.getTime());
    expect(await withStamp(good, naming("clock"), full)).toEqual(holding("existed by"));
    expect(await withStamp(good, {})).toEqual(holding("present, and not checked[^]*no certificate was named"));
    expect(await withStamp(good, naming("other"))).toEqual(failing("not the one that was named"));
    expect(await withStamp({})).toEqual(failing("has no timestamp"));
    expect(await withStamp({ ...good, "timestamp/response.tsr": undefined }, {})).toEqual(failing("missing"));
    expect(await withStamp({ ...good, "timestamp/checkpoint.jws": await checkpoint(size) })).toEqual(
      failing("another file"),
    );
    expect(await withStamp(await stamp(checkpoint(seq - 1)))).toEqual(failing("older than the receipt"));
    expect(await withStamp(await stamp(checkpoint(seq, { root: RESULT })))).toEqual(failing("rewritten"));
    expect(await withStamp(await stamp(checkpoint(seq, { root: undefined })))).toEqual(failing("has no root"));
    const ahead = await makeBundle({ start: Date.now() + 600_000 });
    expect(await withStamp(await stamp(ahead.checkpoint(seq)), naming("clock"), ahead.files)).toEqual(
      failing("dated after"),
    );
  });
});
