import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decodeJwt } from "jose";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MAX_UNSTORED_TREE_ENTRIES, TREE_PAGE_ENTRIES } from "#core";
import { compareCheckpoints, leadsOn } from "#proof";
import { receiptKeys } from "../support/compliance/bundle.ts";
import { lengthenLedger } from "../support/compliance/long-ledger.ts";
import { runCli } from "../support/product/cli.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const folder = mkdtempSync(join(tmpdir(), "countersign-tree-"));
let id, slug, admin, keys, first;

const checkpoint = () => admin.get("/ledger/checkpoint");
const change = (statement: string) => product.sql(`${statement} and tenant_id = $1`, [id]);
const storedUpTo = async () => (await change("select max(last_seq)::int from tenant.ledger_nodes where true"))[0].max;
const named = ({ checkpoint: jws }) => ({ file: "a file", jws });
const prove = ({ from, to }) => admin.get(`/ledger/consistency?from=${from}&to=${to}`);
const compare = (kept, later) => compareCheckpoints({ kept: named(kept), later: named(later) }, keys, prove);
const verify = async (...kept) =>
  (await admin.api("POST", "/ledger/verification", { checkpoints: kept.map((one) => one.checkpoint) })).body;

function saved(name: string, value): string {
  writeFileSync(join(folder, name), JSON.stringify(value));
  return join(folder, name);
}

beforeAll(async () => {
  ({ id, slug, admin } = await product.tenant({ documents: false, cast: {} }));
  [keys, first] = [await receiptKeys(product.origin), await checkpoint()];
});
afterAll(() => rmSync(folder, { recursive: true }));

it("stores nodes once a write has filled a page", async () => {
  await lengthenLedger(product, id, TREE_PAGE_ENTRIES - 1 - first.seq);
  await admin.api("PUT", "/kits/motions", { enabled: true });
  await expect.poll(storedUpTo).toBe(TREE_PAGE_ENTRIES);
  expect(await verify(first, await checkpoint())).toMatchObject({ ok: true });
});

it("has a command that checks a proof from the server, and again from files", async () => {
  const login = { email: admin.email, accessToken: await admin.apiToken(), refreshToken: "unused" };
  mkdirSync(join(folder, "countersign"));
  const credentials = {
    origin: product.origin,
    tenant: slug,
    login: { ...login, expiresAt: "2999-01-01T00:00:00Z" },
  };
  saved("countersign/credentials.json", credentials);
  const command = ["ledger", "consistency", saved("kept", first), "--jwks", saved("keys", keys)];
  const online = await runCli([...command, "--json"], { XDG_CONFIG_HOME: folder });
  const answer = JSON.parse(online.stdout);
  expect([online.code, answer.ok, answer.from]).toEqual([0, true, first.seq]);
  const offline = (name, proof) =>
    runCli([...command, "--later", saved("later", answer), "--proof", saved(name, proof)]);
  expect(await offline("true", answer)).toMatchObject({ code: 0, stdout: expect.stringContaining("only grew") });
  const reversed = { ...answer, path: answer.path.toReversed() };
  expect(await offline("false", reversed)).toMatchObject({ code: 1, stdout: expect.stringContaining("rewritten") });
});

it("proves the entry of a checkpoint that has no root, and refuses numbers that the ledger lacks", async () => {
  const later = decodeJwt((await checkpoint()).checkpoint);
  const [rootless, proof] = [{ seq: first.seq, hash: first.hash }, await prove({ from: first.seq, to: later.seq })];
  expect([leadsOn(rootless, later, proof), leadsOn({ ...rootless, hash: later.hash }, later, proof)]).toEqual([
    true,
    false,
  ]);
  for (const query of ["", "from=0", "from=1.5", "from=3&to=2", `from=${later.seq + 1}`, `from=1&to=${later.seq + 1}`])
    expect((await admin.api("GET", `/ledger/consistency?${query}`)).status, query).toBe(400);
});

it.each([
  ["a changed node", "update tenant.ledger_nodes set hash = repeat('0', 64) where last_seq = 768", 513],
  ["a changed upper node", "update tenant.ledger_nodes set hash = repeat('0', 64) where level = 10", 1],
  ["a missing node", "delete from tenant.ledger_nodes where last_seq = 512 and level = 8", 257],
  ["a node past the end", "update tenant.ledger_nodes set last_seq = 2048 where last_seq = 1024 and level = 10", 1],
])("finds %s in a full check, and makes the nodes again once they are deleted", async (_, statement, seq) => {
  await change(statement);
  expect((await verify()).failure).toEqual({ seq, reason: expect.stringContaining("tree's node") });
  await change("delete from tenant.ledger_nodes where true");
  await checkpoint();
  await expect.poll(storedUpTo).toBe(TREE_PAGE_ENTRIES);
});

it("catches a checkpoint that was signed over a false node, and hands out no proof from one", async () => {
  await change("update tenant.ledger_nodes set hash = repeat('0', 64) where level = 10");
  const misled = await checkpoint();
  const refusal = await admin.api("GET", "/ledger/consistency?from=1");
  expect([refusal.status, JSON.stringify(refusal.body)]).toEqual([409, expect.stringContaining("do not agree")]);
  await change("delete from tenant.ledger_nodes where true");
  expect((await verify(misled)).failure).toEqual({ seq: misled.seq, reason: expect.stringContaining("the root") });
  expect(await compare(misled, await checkpoint())).toMatchObject({ ok: false });
});

it("takes in entries that were written with no tree, and says meanwhile to try again", async () => {
  const { seq, hash } = await lengthenLedger(product, id, MAX_UNSTORED_TREE_ENTRIES + 300);
  const early = await admin.api("GET", "/ledger/consistency?from=1");
  expect([early.status, JSON.stringify(early.body)]).toEqual([409, expect.stringContaining("Try again")]);
  await expect.poll(storedUpTo).toBe(seq - (seq % 256));
  const later = await checkpoint();
  expect(await compare(first, later)).toMatchObject({ ok: true });

  await change("delete from tenant.ledger_nodes where true");
  expect(await checkpoint()).toEqual({ seq, hash, checkpoint: expect.any(String) });
});

it("says that a ledger was cut short", async () => {
  const kept = await checkpoint();
  await change(`update tenant.ledger_heads set seq = ${first.seq}, hash = '${first.hash}' where true`);
  expect(await compare(kept, await checkpoint())).toEqual({ ok: false, verdict: expect.stringContaining("cut short") });
});
