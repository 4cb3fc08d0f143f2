import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { ask, assemble } from "../support/compliance/filing.ts";
import { lengthenLedger } from "../support/compliance/long-ledger.ts";
import { runCli } from "../support/product/cli.ts";
import { useOwnProduct } from "../support/product/product.ts";

const product = useOwnProduct({ replicas: 1 });
const bare = () => product.tenant({ documents: false, cast: {} });
const newer = (admin) => admin.get("/ledger/checks/incremental");
const setSubject = (id: string, seq: number, subject: string) =>
  product.sql("update tenant.ledger set subject = $3 where tenant_id = $1 and seq = $2", [id, seq, subject]);

async function fullCheck(admin) {
  expect((await admin.api("POST", "/ledger/checks/full")).body.running).not.toBeNull();
  await expect.poll(async () => (await admin.get("/ledger/checks")).running).toBeNull();
  return (await admin.get("/ledger/checks")).result;
}

/** Holds up every page of a check, until the function that it gives is called. */
async function stall() {
  const holder = new pg.Client(product.database.superuserUrl);
  await holder.connect();
  onTestFinished(() => holder.end());
  await holder.query("begin; lock tenant.filings");
  return () => holder.query("rollback");
}

const stalled = async () =>
  (await product.sql("select from pg_stat_activity where wait_event = 'relation' and datname = current_database()"))
    .length;

it("checks only newer entries, and leaves a change to an older one to a full check", async () => {
  const { id, admin } = await bare();
  const first = await lengthenLedger(product, id, 900);
  expect(await admin.get("/ledger/checks")).toEqual({ entries: first.seq, result: null, running: null });
  const { result } = await newer(admin);
  expect(result).toEqual({ checked: first, since: expect.any(String), at: expect.any(String) });

  await setSubject(id, 500, "forged");
  const second = await lengthenLedger(product, id, 10);
  expect(await admin.get("/ledger/checks")).toMatchObject({ entries: second.seq, result });
  expect((await newer(admin)).result).toEqual({ ...result, checked: second, at: expect.any(String) });
  expect((await fullCheck(admin)).failure.seq).toBe(500);

  await setSubject(id, 500, "filler://499");
  expect((await newer(admin)).result.failure.seq).toBe(500);
  expect(await fullCheck(admin)).toEqual({
    checked: second,
    since: expect.any(String),
    at: expect.any(String),
    full: { entries: second.seq, at: expect.any(String) },
  });

  await lengthenLedger(product, id, 10);
  await setSubject(id, second.seq + 5, "forged");
  expect((await newer(admin)).result.failure.seq).toBe(second.seq + 5);
});

it("notices that the last checked entry is gone, and says so on the command line", async () => {
  const { id, slug, admin } = await bare();
  const before = await lengthenLedger(product, id, 1);
  const { seq } = await lengthenLedger(product, id, 1);
  const folder = mkdtempSync(join(tmpdir(), "countersign-checks-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const login = {
    email: admin.email,
    accessToken: await admin.apiToken(),
    refreshToken: "unused",
    expiresAt: "2999-01-01T00:00:00Z",
  };
  mkdirSync(join(folder, "countersign"));
  writeFileSync(
    join(folder, "countersign/credentials.json"),
    JSON.stringify({ origin: product.origin, tenant: slug, login }),
  );
  const check = (...flags) => runCli(["ledger", "check", ...flags], { XDG_CONFIG_HOME: folder });
  expect(await check()).toMatchObject({ code: 0, stdout: expect.stringContaining(`Entries 1 to ${seq} held`) });

  await product.sql("delete from tenant.ledger where tenant_id = $1 and seq = $2", [id, seq]);
  await product.sql("update tenant.ledger_heads set seq = $2, hash = $3 where tenant_id = $1", [
    id,
    before.seq,
    before.hash,
  ]);
  const { code, stdout } = await check("--full");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/is not the one that was checked.*A full check began/s)]);
});

it("verifies and exports across pages that large entries cut short", async () => {
  const { id, admin } = await bare();
  await lengthenLedger(product, id, 50, { wide: randomBytes(15_000).toString("base64") });
  const head = await lengthenLedger(product, id, 10_500);
  expect(await admin.get("/ledger/verification")).toEqual({ ok: true, entries: head.seq, head });
  expect((await admin.get("/ledger/checks")).result.full.entries).toBe(head.seq);
  const lines = async (query: string) =>
    (await admin.api("GET", `/ledger/export?${query}`)).bytes.toString().trim().split("\n").length - 1;
  expect(await lines("order=desc")).toBe(head.seq);
  expect(await lines(`subject=filler://${head.seq - 1}`)).toBe(1);
});

it("gives a tenant's verifications one connection, and stops them when their callers go", async () => {
  const { admin } = await bare();
  const headers = { authorization: `Bearer ${await admin.apiToken()}` };
  const resume = await stall();
  const callers = new AbortController();
  const reads = Array.from({ length: 12 }, (_, index) =>
    fetch(`${product.origin}/api/v1/ledger/${index % 2 ? "verification" : "checks/incremental"}`, {
      headers,
      signal: callers.signal,
    }).catch(() => {}),
  );
  await expect.poll(stalled).toBeGreaterThan(0);
  expect((await admin.get("/ledger/checks")).result).toBeNull();
  expect(await stalled()).toBe(1);
  callers.abort();
  await Promise.all(reads);
  await expect.poll(stalled).toBe(0);
  await resume();
});

it("runs one full check for a tenant at a time, for those who may audit", async () => {
  const { admin, author } = await product.tenant({ documents: false, cast: { author: ["author"] } });
  expect((await author.api("POST", "/ledger/checks/full")).status).toBe(403);
  const resume = await stall();
  const start = async () => (await admin.api("POST", "/ledger/checks/full")).body.running;
  const running = await start();
  await expect.poll(stalled).toBe(1);
  expect(await start()).toEqual(running);
  await resume();
  await expect.poll(async () => (await admin.get("/ledger/checks")).result?.since).toBe(running.since);
});

it("lists who may decide only in a filing's entry, and holds other requests to the list's digest", async () => {
  const { id, admin, reviewer } = await product.tenant({ cast: { reviewer: ["reviewer"] } });
  const host = await admin.host();
  await ask(host, await assemble(host));
  await admin.api("PUT", "/kits/motions", { enabled: true });
  const source = JSON.stringify({ name: "idle", title: "Idle", trigger: "manual", steps: [] });
  const { name, version } = (await admin.api("POST", "/commands/commit_motion", { source })).body;
  await admin.api("POST", "/commands/enable_motion", { name, version });
  const [filing, other] = (await admin.get("/ledger?type=approval.opened")).items;
  expect(filing.data.eligible).toEqual([await reviewer.id()]);
  expect(Object.keys(other.data).sort()).toEqual(["command", "digest", "eligibleSha256", "rule"]);
  expect((await admin.get("/ledger/verification")).ok).toBe(true);

  await product.sql(
    "update tenant.approvals set eligible = eligible || requester_id where tenant_id = $1 and ledger_seq = $2",
    [id, other.seq],
  );
  expect((await admin.get("/ledger/verification")).failure).toEqual({
    seq: other.seq,
    reason: expect.stringMatching(/^Who may decide/),
  });
});
