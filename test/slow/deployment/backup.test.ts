import { mkdtemp, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { decodeJwt } from "jose";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { approved, ask, assemble, file, filingsOf } from "../../support/compliance/filing.ts";
import { samples } from "../../support/compliance/samples.ts";
import { requestBundle } from "../../support/compliance/small-bundle.ts";
import { refusalOf } from "../../support/members/hosts.ts";
import { motionsOf } from "../../support/motions/motions.ts";
import { useOwnGateway } from "../../support/product/gateway.ts";
import { everyRow, operator, ownerEnv, refused, resolveLost } from "../../support/product/operator.ts";
import { createDatabase, query } from "../../support/services/database.ts";

const gateway = useOwnGateway(1);
const { product } = gateway;
const { command, enable, start, reaches } = motionsOf(gateway);
let dir: string;
let backup: string;
let bank;
let filing;
let requests: Record<string, string>;
let run: string;
let rowsThen;

const amounts = () => bank.requestsTo("/payments").map(({ text }) => JSON.parse(text).amount);
const lasting = (rows) =>
  Object.entries(rows).filter(([name]) => /^tenant\.(?!access_log|open_calls|prompt_)|keys$|tenants$/.test(name));

async function emptyDatabase() {
  const database = await createDatabase({ migrated: false });
  onTestFinished(() => database.drop());
  return { ...database, env: await ownerEnv(database) };
}

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), "countersign-backup-"));
  backup = join(dir, "backup.sql.gz");
});
afterAll(() => rm(dir, { recursive: true }));

// The later tests restore this one's backup.
it("backs up a database in use, whose open requests and run then go on to their end", async () => {
  const { admin, author, reviewer, slug } = gateway.tenant;
  const globex = await product.tenant({ documents: false, cast: {} });
  await globex.admin.upload("risk-register", "# Tabs\t, \\N and\n\\.\nin “Globex” 日本");
  for (const { slug: document, text, type } of samples(slug)) await admin.upload(document, text, { type });
  await admin.api("PUT", "/kits/motions", { enabled: true });
  bank = await gateway.bank("bank");
  const host = await author.host();
  filing = await approved(host, reviewer);
  await enable({ name: "pay", steps: [{ id: "pay", run: "bank_pay", with: { amount: 3 } }] });
  run = await start("pay");
  requests = {
    filing: filing.approvalId,
    payment: await gateway.approved("bank_pay", { amount: 1 }),
    byJob: await gateway.approved("bank_pay", { amount: 2 }),
    byMotion: (await reaches(run, "waiting")).steps[0].approvalId,
    pending: await ask(host, await assemble(host)),
  };
  // What a rule with runOnApproval queues, caught before a worker takes it.
  const job = JSON.stringify({ tenantId: gateway.tenant.id, id: requests.byJob });
  await product.sql("select graphile_worker.add_job('run_approved', $1::json, run_at => 'tomorrow')", [job]);

  await operator(["backup", backup], await ownerEnv(product.database));
  rowsThen = await everyRow(product.database.superuserUrl);

  await file(host, filing);
  await command("bank_pay", { amount: 1 });
  await runQueuedJob(product.database);
  await reviewer.decide(requests.byMotion, "approve");
  await reaches(run, "done");
  expect(amounts()).toEqual([1, 2, 3]);
  await host.close();
});

async function runQueuedJob({ superuserUrl }) {
  const queued = "select id from graphile_worker.jobs where task_identifier = 'run_approved'";
  expect(await query(superuserUrl, queued)).toHaveLength(1);
  await query(
    superuserUrl,
    `select graphile_worker.reschedule_jobs(array(${queued}), run_at => now()); notify "jobs:insert", '{"count":1}'`,
  );
  await expect.poll(() => query(superuserUrl, queued)).toEqual([]);
}

it("restores every row with no superuser, and leaves what is open until `after-restore`", async () => {
  const { env, superuserUrl } = await emptyDatabase();
  await operator(["restore", backup, "--nothing-lost"], env);
  expect(lasting(await everyRow(superuserUrl)).sort()).toEqual(lasting(rowsThen).sort());
  expect((await stat(backup)).mode & 0o777).toBe(0o600);

  // This copy could be served as it is, like one from a provider's point-in-time restore. One call was on its way in it.
  await query(superuserUrl, "update tenant.approvals set state = 'running' where id = $1", [requests.payment]);
  await query(superuserUrl, "update tenant.approvals set expires_at = now() where id = $1", [requests.byJob]);
  await query(superuserUrl, "update tenant.motion_runs set state = 'unknown'");
  const withKey = { ...env, SECRET_KEY: product.env.SECRET_KEY };
  expect(await operator(["after-restore"], withKey)).toEqual({ tenants: 2, requests: 5, motions: 1, runs: 1 });
  const receipts = await query(superuserUrl, "select jws from tenant.request_receipts where approval_id = any($1)", [
    Object.values(requests),
  ]);
  expect(receipts.map(({ jws }) => decodeJwt(jws).outcome)).toEqual(Array(5).fill("unknown"));
});

it("refuses a damaged backup and a database in use, and leaves no half of a backup", async () => {
  const { env, superuserUrl } = await emptyDatabase();
  const own = await ownerEnv(product.database);
  const whole = await readFile(backup);
  await writeFile(join(dir, "cut"), whole.subarray(0, -4));
  await writeFile(join(dir, "short"), gzipSync(gunzipSync(whole).subarray(0, -"COMMIT;\n".length)));
  expect(
    await Promise.all([
      refused(["restore", join(dir, "cut")], env),
      refused(["restore", join(dir, "short")], env),
      refused(["restore", backup], own),
      refused(["backup", join(dir, "none")], { ...own, PATH: dir }),
      refused(["backup", join(dir, "none", "file")], own),
    ]),
  ).toEqual(
    ["as a whole backup", "before its COMMIT", "is not empty", "Cannot run pg_dump", "There is no folder"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(await query(superuserUrl, "select from pg_namespace where nspname = 'tenant'")).toEqual([]);
  expect((await readdir(dir)).sort()).toEqual(["backup.sql.gz", "cut", "short"]);
});

it("backs up and restores with a superuser for the owner, and leaves alone the database that DATABASE_URL names", async () => {
  const [{ env, superuserUrl }, own] = [await emptyDatabase(), await ownerEnv(product.database)];
  const bySuperuser = join(dir, "by-superuser");
  await operator(["backup", bySuperuser], { ...own, MIGRATION_DATABASE_URL: product.database.superuserUrl });
  const restoring = { ...env, MIGRATION_DATABASE_URL: superuserUrl, DATABASE_URL: own.DATABASE_URL };
  expect(await operator(["restore", bySuperuser], restoring)).toMatchObject({ tenants: 2, motions: 1 });
  const strayHeads = `
    select from tenant.ledger_heads h
    where (seq, hash) <> (select seq, hash from tenant.ledger where tenant_id = h.tenant_id order by seq desc limit 1)`;
  expect(await query(superuserUrl, strayHeads)).toEqual([]);
  expect(await product.sql("select from tenant.ledger where type = 'tenant.restored'")).toEqual([]);
});

it("runs nothing a second time after a restore, until a reviewer has resolved it and approved anew", async () => {
  const { admin, author, reviewer } = gateway.tenant;
  const restored = await emptyDatabase();
  expect(await operator(["restore", backup], restored.env)).toEqual({ tenants: 2, requests: 5, motions: 1, runs: 1 });
  await product.replicas[0].stop();
  const replica = await product.addReplica({ DATABASE_URL: restored.runtimeUrl }, product.replicas[0].port);
  onTestFinished(() => replica.stop());

  for (const id of Object.values(requests))
    expect(await admin.get(`/approvals/${id}`)).toMatchObject({
      state: "unknown",
      reason: expect.stringContaining("restored"),
    });
  expect([(await admin.get("/motions/pay")).state, (await author.get(`/runs/${run}`)).state]).toEqual([
    "paused",
    "cancelled",
  ]);
  const host = await author.host();
  expect(refusalOf(await file(host, filing))).toMatchObject({ code: "outcome_unknown", approvalId: requests.filing });
  for (const amount of [1, 2, 3]) expect((await command("bank_pay", { amount })).code).toBe("outcome_unknown");
  await runQueuedJob(restored);

  for (const id of [requests.payment, requests.byMotion])
    expect((await resolveLost(reviewer, id, "done")).body.state).toBe("done");
  for (const id of [requests.payment, requests.byMotion])
    expect((await requestBundle(admin, id)).receipt).toMatchObject({ outcome: "done", resolutions: [{}] });
  expect((await command("bank_pay", { amount: 1 })).detail).toContain("has run already");
  // The filing went with the database, so it can only be made again.
  expect((await resolveLost(reviewer, requests.filing, "done")).body.state).toBe("done");
  await reviewer.decide(await ask(host, filing), "approve");
  await file(host, filing);
  await host.close();
  expect(await filingsOf(admin, filing.period)).toHaveLength(1);
  expect([amounts(), (await author.get(`/runs/${run}`)).state]).toEqual([[1, 2, 3], "cancelled"]);

  const entries = await query(
    restored.superuserUrl,
    "select type, count(*)::int from tenant.ledger where actor ->> 'system' = 'operator' and type !~ 'created|invit' group by 1 order by 1",
  );
  expect(Object.fromEntries(entries.map(({ type, count }) => [type, count]))).toEqual({
    "approval.unknown": 5,
    "motion.paused": 1,
    "motion.run_ended": 1,
    "tenant.restored": 2,
  });
  expect((await admin.get("/ledger/verification")).ok).toBe(true);
});
