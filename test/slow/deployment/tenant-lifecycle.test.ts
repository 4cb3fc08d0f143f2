import { createHash, randomBytes, randomUUID } from "node:crypto";
import { mkdtemp, readdir, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compactVerify, createLocalJWKSet } from "jose";
import { pino } from "pino";
import { Webhook } from "standardwebhooks";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { SWEEP_BATCH_ROWS, sha256 } from "#core";
import { Database } from "#db";
import { readConfig } from "#gateway";
import { openKeyring } from "#identity";
import { approved, file } from "../../support/compliance/filing.ts";
import { samples } from "../../support/compliance/samples.ts";
import { Browser } from "../../support/members/browser.ts";
import { modernRequest, post } from "../../support/members/hosts.ts";
import { postForm, signIn } from "../../support/members/oauth.ts";
import { motionsOf } from "../../support/motions/motions.ts";
import { useOwnGateway } from "../../support/product/gateway.ts";
import { everyRow, operator, refused } from "../../support/product/operator.ts";
import { query } from "../../support/services/database.ts";

const gateway = useOwnGateway();
const { product } = gateway;
const { enable, start, reaches } = motionsOf(gateway);
const API_KEY = "the-banks-own-key";
// Not UTF-8, so its text is not its bytes.
const ORIGINAL = Buffer.from("# Caf\xe9 risks", "latin1");
let acme;
let globex;
let bank;
let service;
let params;

const tenants = (...args: string[]) => operator(["tenants", ...args], product.env);
const onEach = (call) => Promise.all(product.replicas.map(({ url }) => call(url)));
const me = (person) => onEach(async (base) => (await person.api("GET", "/me", undefined, { base })).body.code ?? "ok");

beforeAll(async () => {
  acme = gateway.tenant;
  const { admin, author, reviewer, slug } = acme;
  params = { client_id: "countersign-cli", resource: `${product.origin}/api`, tenant: slug, scope: "api" };
  globex = await product.tenant({ documents: false, cast: {} });
  await globex.admin.upload("risk-register", "# The risks of Globex");
  for (const { slug: document, text, type } of samples(slug)) await admin.upload(document, text, { type });
  const host = await author.host();
  await file(host, await approved(host, reviewer));
  const narrative = { amendment_reason: "A late finding.", period: (await admin.get("/filings")).items[0].period };
  expect((await file(host, await approved(host, reviewer, narrative))).isError).toBeFalsy();
  await admin.upload("risk-register", ORIGINAL, { type: "text/markdown; charset=iso-8859-1" });
  for (const kit of ["motions", "tracker"]) await admin.api("PUT", `/kits/${kit}`, { enabled: true });
  const credential = { type: "header", name: "X-Api-Key", value: API_KEY };
  bank = await gateway.bank("bank", {}, { effects: { pay: "write" }, credential });
  service = (await admin.api("POST", "/clients", { kind: "service", name: "Job", roles: ["author"] })).body;
  // A later version's table, which no code here names.
  await query(
    product.database.ownerUrl,
    `create table tenant.later (tenant_id uuid not null references directory.tenants, note text, blob bytea, vault text);
    call tenant.isolate('tenant.later'); grant select on tenant.later to ${product.database.role}`,
  );
  await product.sql(
    "insert into tenant.later select id, slug, '\\x00ff', (select sealed from directory.keys limit 1) from directory.tenants",
  );
});

it("is suspended on every replica at once, and resumed with nothing lost", async () => {
  const { admin, author, slug } = acme;
  await enable({
    name: "pay",
    steps: [
      { id: "look", run: "bank_echo", with: {} },
      { id: "pay", run: "bank_pay", with: { amount: 7 } },
    ],
  });
  await enable({
    name: "hook",
    trigger: { webhook: {} },
    steps: [{ id: "a", run: "create_issue", with: { title: "A" } }],
  });
  const { webhook } = await author.get("/motions/hook");
  const sendWebhook = async () => {
    const [id, at] = [randomUUID(), new Date()];
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
      "webhook-signature": new Webhook(webhook.secret).sign(id, at, "{}"),
    };
    return (await fetch(webhook.url, { method: "POST", headers, body: "{}" })).status;
  };
  const receiver = await gateway.service();
  const channel = (await admin.api("POST", "/notifications/channels", { kind: "webhook", url: receiver.url })).body;
  const invitation = (await admin.api("POST", "/invitations", { email: "new@example.com", roles: ["author"] })).body;
  const browser = new Browser();
  const { refresh_token } = await signIn(product.origin, author, params, browser);
  const forms = [
    { grant_type: "refresh_token", client_id: params.client_id, refresh_token },
    { grant_type: "client_credentials", client_id: service.id, client_secret: service.secret },
  ];
  const tokenErrors = () =>
    Promise.all(forms.map(async (form) => (await postForm(`${product.origin}/token`, form)).body.error));
  const streams = await onEach(async (base) => (await author.host({ base })).listen({ toolsListChanged: true }));
  expect(await me(author)).toEqual(["ok", "ok"]);

  // The run is in its first step when the suspension comes.
  let answer: () => void;
  bank.routes["/echo"] = () =>
    new Promise((resolve) => {
      answer = () => resolve({ body: {} });
    });
  bank.requests.length = 0;
  const run = await start("pay");
  await expect.poll(() => answer).toBeDefined();
  expect(await tenants("suspend", slug)).toMatchObject({ changed: true });
  answer();

  expect(await me(author)).toEqual(["tenant_suspended", "tenant_suspended"]);
  const token = await author.hostToken();
  const mcp = await onEach(
    async (base) => (await post(author.mcpUrl(base), token, modernRequest("tools/list"))).status,
  );
  expect(mcp).toEqual([403, 403]);
  expect(await Promise.all(streams.map(({ closed }) => closed))).toEqual(["graceful", "graceful"]);
  expect(await tokenErrors()).toEqual(["temporarily_unavailable", "temporarily_unavailable"]);
  const { tenant: _named, ...unnamed } = params;
  await expect(signIn(product.origin, author, params)).rejects.toThrow("is suspended");
  await expect(signIn(product.origin, author, unnamed, browser)).rejects.toThrow("is suspended");
  expect((await new Browser().open(invitation.url)).status).toBe(403);
  expect(await sendWebhook()).toBe(403);
  expect(await me(globex.admin)).toEqual(["ok", "ok"]);

  const delivery = JSON.stringify({ tenantId: acme.id, id: `filing.filed ${randomUUID()} 1 channel ${channel.id}` });
  await product.sql("select graphile_worker.add_job('deliver', $1::json, queue_name => $2)", [
    delivery,
    `channel ${acme.id}`,
  ]);
  const filed = () => receiver.requests.filter(({ text }) => text.includes("filing.filed"));
  await expect
    .poll(() => product.sql("select task, queue from tenant.held_jobs"))
    .toEqual(
      expect.arrayContaining([
        { task: "deliver", queue: `channel ${acme.id}` },
        { task: "run_motion", queue: null },
      ]),
    );
  expect([bank.requestsTo("/payments"), filed()]).toEqual([[], []]);

  expect((await tenants("resume", slug)).jobs).toBeGreaterThanOrEqual(2);
  expect(await me(author)).toEqual(["ok", "ok"]);
  expect(await tokenErrors()).toEqual([undefined, undefined]);
  expect(await sendWebhook()).toBe(202);
  await reaches(run, "done");
  await expect.poll(filed).toHaveLength(1);
  expect([bank.requestsTo("/echo").length, bank.requestsTo("/payments").length]).toEqual([1, 1]);
  const entries = await product.sql(
    "select type from tenant.ledger where type like 'tenant.%' and tenant_id = $1 order by seq",
    [acme.id],
  );
  expect(entries.map(({ type }) => type)).toEqual(["tenant.created", "tenant.suspended", "tenant.resumed"]);
  expect((await admin.get("/ledger/verification")).ok).toBe(true);
});

describe("retention", () => {
  const record = (tenant, days: number, count = 1) =>
    product.sql(
      `insert into tenant.access_log (tenant_id, at, member_id, client_id, action, target, outcome)
      select $1, now() - make_interval(days => $2), $1, 'old', 'read', $2::text, 'ok' from generate_series(1, $3)`,
      [tenant.id, days, count],
    );
  const ages = async () =>
    (await product.sql("select target::int from tenant.access_log where client_id = 'old' order by 1")).map(
      ({ target }) => target,
    );

  it("sweeps old access records and long-failed jobs, and keeps the rest", async () => {
    await record(acme, 401, SWEEP_BATCH_ROWS + 1);
    for (const days of [29, 399, 402]) await record(globex, days);
    for (const [name, attempts, days] of [
      ["dead", 25, 31],
      ["recent", 25, 29],
      ["retrying", 24, 31],
    ]) {
      const [{ id }] = await product.sql("select id from graphile_worker.add_job($1)", [`old_${name}`]);
      await product.sql(
        "update graphile_worker._private_jobs set attempts = $2, updated_at = now() - make_interval(days => $3) where id = $1",
        [id, attempts, days],
      );
    }
    await product.sql("select graphile_worker.add_job('hourly')");
    await expect.poll(ages).toEqual([29, 399]);
    const jobs = await product.sql(
      "select task_identifier as task from graphile_worker.jobs where task_identifier like 'old%' order by 1",
    );
    expect(jobs).toEqual([{ task: "old_recent" }, { task: "old_retrying" }]);
  });

  it("cannot be set, or made by the replicas' role, shorter than 30 days", async () => {
    expect(() => readConfig({ ...product.env, ACCESS_LOG_DAYS: "29" })).toThrow(
      "ACCESS_LOG_DAYS: must be a whole number from 30",
    );
    await query(product.database.runtimeUrl, `set countersign.tenant = '${globex.id}'; delete from tenant.access_log`);
    expect(await ages()).toEqual([29]);
  });
});

it("is exported whole and without secrets, and erased only when suspended and confirmed", async () => {
  const { slug, id, admin } = acme;
  const dir = await mkdtemp(join(tmpdir(), "countersign-export-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  const owner = { ...product.env, MIGRATION_DATABASE_URL: product.database.ownerUrl };
  const erase = ["tenants", "erase", slug, "--confirm", slug];
  const big = Buffer.from(randomBytes(100_000).toString("hex").replace(/.{50}/g, "$&\n"));
  for (let version = 0; version < 5; version++) await admin.upload("incident-log", `${version} ${big}`);
  // A sign-in that was begun and left.
  await new Browser().open(
    `${product.origin}/authorize?${new URLSearchParams({ ...params, response_type: "code", redirect_uri: "http://127.0.0.1/callback", code_challenge: "a".repeat(43), code_challenge_method: "S256" })}`,
  );
  expect(await refused(erase, owner)).toContain("First run: countersign tenants suspend");
  await tenants("suspend", slug);
  const folder = join(dir, "acme");
  const [unconfirmed, notOwner] = await Promise.all([
    refused(["tenants", "erase", slug, "--confirm", globex.slug], owner),
    refused(erase, { ...owner, MIGRATION_DATABASE_URL: product.database.runtimeUrl }),
    tenants("export", slug, folder),
  ]);
  expect([unconfirmed, notOwner]).toEqual([
    expect.stringContaining(`add --confirm ${slug}`),
    expect.stringContaining("permission denied"),
  ]);

  const before = await everyRow(product.database.superuserUrl);
  const read = (path: string) => readFile(join(folder, path));
  const manifest = JSON.parse(await read("manifest.json"));
  const exported = {};
  for (const { file, rows, sha256: digest } of manifest.tables) {
    const text = (await read(file)).toString();
    const lines = text
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    expect([lines.length, sha256(text)]).toEqual([rows, digest]);
    exported[/tables\/(.*)\.jsonl/.exec(file)[1]] = lines;
  }
  const theirs = (rows: string[], tenant = acme) => rows.filter((row) => row.includes(`"tenant_id": "${tenant.id}"`));
  // Replicas write these in batches, also after the snapshot.
  const settled = Object.keys(before).filter((name) =>
    /^tenant\.(?!access_log|open_calls|prompt_|held_jobs)/.test(name),
  );
  for (const name of settled) expect(exported[name]?.length, name).toBe(theirs(before[name]).length);
  for (const { bytes, sha256: digest } of exported["tenant.document_versions"])
    expect(
      createHash("sha256")
        .update(await read(bytes))
        .digest("hex"),
    ).toBe(digest);
  expect(await read(`files/${sha256(ORIGINAL)}`)).toEqual(ORIGINAL);
  const [later] = exported["tenant.later"];
  expect([later.note, later.vault, await read(later.blob)]).toEqual([slug, null, Buffer.from([0, 255])]);
  const { payload } = await compactVerify(
    manifest.checkpoint.checkpoint,
    createLocalJWKSet(JSON.parse(await read("receipt-keys.json"))),
  );
  const { seq, hash } = JSON.parse(Buffer.from(payload).toString());
  expect(exported["tenant.ledger"].find((entry) => entry.seq === seq)).toMatchObject({ type: "tenant.exported", hash });
  const hidden = [
    "$argon2",
    "eyJhbGciOiJkaXIi",
    JSON.parse(theirs(before["tenant.invitations"])[0]).secret_hash,
    globex.id,
  ];
  for (const text of hidden) {
    expect(JSON.stringify(before)).toContain(text);
    expect(JSON.stringify(exported)).not.toContain(text);
  }
  expect([await readdir(dir), (await stat(folder)).mode & 0o777]).toEqual([["acme"], 0o700]);

  const { refresh_token } = await signIn(product.origin, globex.admin, { ...params, tenant: globex.slug });
  await product.sql("select graphile_worker.add_job('deliver', $1::json, run_at => now() + interval '1 day')", [
    JSON.stringify({ tenantId: id, id: "tomorrow" }),
  ]);
  const others = await everyRow(product.database.superuserUrl);
  expect(others["graphile_worker._private_jobs"].join()).toContain(id);
  expect(await operator(erase, owner)).toEqual({ erased: id });
  const after = await everyRow(product.database.superuserUrl);
  const mentions = (text: string) => text.includes(id) || text.includes(slug);
  expect(Object.keys(after).filter((name) => after[name].some(mentions))).toEqual([]);
  expect(await artefactsOf(mentions)).toEqual([]);
  for (const name of settled) expect(after[name], name).toEqual(theirs(others[name], globex));
  expect(await me(admin)).toEqual(["unauthenticated", "unauthenticated"]);
  const refresh = { grant_type: "refresh_token", client_id: params.client_id, refresh_token };
  expect((await postForm(`${product.origin}/token`, refresh)).status).toBe(200);
  expect((await globex.admin.get("/ledger/verification")).ok).toBe(true);
});

/** The kinds of the authorization server's sealed records whose content matches. */
async function artefactsOf(matches: (text: string) => boolean) {
  const db = new Database(product.env.DATABASE_URL, pino({ level: "silent" }), 1);
  const keyring = await openKeyring(db, product.env.SECRET_KEY).finally(() => db.close());
  const kinds = [];
  for (const { kind, sealed } of await product.sql("select kind, sealed from directory.oauth_artefacts"))
    if (matches(JSON.stringify(await keyring.open(sealed)))) kinds.push(kind);
  return kinds;
}
