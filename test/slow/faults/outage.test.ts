import pg from "pg";
import { pino } from "pino";
import { afterAll, beforeAll, describe, it, vi } from "vitest";
import { Database, enqueue, isUnavailable, sql, startJobs } from "#db";
import { findPgBouncer, startPgBouncer } from "../../support/deployment/pgbouncer.ts";
import { LEGACY, modernRequest, post } from "../../support/members/hosts.ts";
import { authorization, postForm, register, signIn } from "../../support/members/oauth.ts";
import { BANK } from "../../support/product/gateway.ts";
import { useOwnProduct } from "../../support/product/product.ts";
import { startHttpService } from "../../support/upstreams/http-service.ts";
import { startRelay } from "./relay.ts";

const product = useOwnProduct({ replicas: 0, env: { OUTBOUND_ALLOW: "127.0.0.1" } });
const silent = pino({ level: "silent" });
const cleanUps = [];
let relay;
let replica;
let acme;
let clientId;
let tokens;

async function inFront(start, url: string) {
  const started = await start(url);
  cleanUps.push(started.stop);
  return started;
}
const ownRelay = (url = product.database.runtimeUrl) => inFront(startRelay, url);

function databaseAt(url: string) {
  const db = new Database(url, silent);
  cleanUps.push(() => db.close());
  return db;
}

// The first run on a machine may have to install it.
beforeAll(async () => void (await findPgBouncer()), 600_000);
beforeAll(async () => {
  relay = await ownRelay();
  replica = await product.addReplica({ DATABASE_URL: relay.url }, Number(new URL(product.origin).port));
  acme = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
  await acme.admin.api("PUT", "/kits/tracker", { enabled: true });
  clientId = (await register(product.origin)).client_id;
  tokens = await signIn(product.origin, acme.admin, { client_id: clientId, resource: acme.admin.mcpUrl() });
});
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

const at = (path: string, init?) => fetch(product.origin + path, { redirect: "manual", ...init });
const form = (path: string, fields) => at(path, { method: "POST", body: new URLSearchParams(fields) });
const modern = (method: string, params) =>
  post(acme.admin.mcpUrl(), tokens.access_token, modernRequest(method, params));
const legacy = (message) =>
  post(acme.admin.mcpUrl(), tokens.access_token, {
    headers: { "content-type": "application/json", "mcp-protocol-version": LEGACY },
    body: JSON.stringify(message),
  });
const rpc = (method: string, params, id = 1) => ({ jsonrpc: "2.0", id, method, params });
const createIssue = { name: "create_issue", arguments: { title: "Cut off" } };
const refresh = () => ({ grant_type: "refresh_token", refresh_token: tokens.refresh_token, client_id: clientId });

const SURFACES = {
  "API read": () => acme.admin.api("GET", "/me"),
  "API write": () => acme.admin.api("POST", "/commands/create_issue", { title: "Refused" }),
  "MCP 2026": () => modern("tools/list", {}),
  "MCP 2025": () => legacy(rpc("tools/list", {})),
  token: () => form("/token", refresh()),
  revoke: () => form("/revoke", { token: "unknown", client_id: clientId }),
  device: () => form("/device-authorization", { client_id: "countersign-cli" }),
  register: () => at("/register", { method: "POST", headers: { "content-type": "application/json" }, body: "{}" }),
  authorize: () => fetch(authorization(product.origin, { client_id: clientId }).url, { redirect: "manual" }),
  "device page": () => form("/device", { user_code: "BCDF-GHJK" }),
  readiness: () => at("/readyz"),
};

const UNAVAILABLE = "503, retry after 2";
const outcomeOf = ({ status, headers }) => `${status}, retry after ${headers.get("retry-after")}`;
const askAll = async () =>
  Object.fromEntries(
    await Promise.all(Object.entries(SURFACES).map(async ([name, ask]) => [name, outcomeOf(await ask())])),
  );
const ALL_UNAVAILABLE = Object.fromEntries(Object.keys(SURFACES).map((name) => [name, UNAVAILABLE]));

async function recover() {
  relay.mend();
  await vi.waitUntil(async () => (await SURFACES["API read"]()).status === 200, { timeout: 30_000, interval: 20 });
}

// The two suites run side by side, so the waits for Postgres's own timeouts pass while the replica is tested.
describe.concurrent("a replica that loses Postgres", () => {
  it.sequential("answers 503 everywhere while it is refused, logs little, and recovers", async ({ expect }) => {
    relay.fail("refuse");
    for (let round = 0; round < 5; round++) expect(await askAll()).toEqual(ALL_UNAVAILABLE);
    expect((await at("/healthz")).status).toBe(200);
    await recover();
    for (const message of ["a request failed", "the authorization server failed"])
      expect(replica.log().split(message).length - 1).toBeOneOf([1, 2]);
    expect((await postForm(`${product.origin}/token`, refresh())).status).toBe(200);
  });

  it.sequential("answers 503 when it is lost in the middle of a request", async ({ expect }) => {
    const requests = [
      ["tenant.issues", () => acme.admin.api("POST", "/commands/create_issue", createIssue.arguments)],
      ["tenant.issues", () => modern("tools/call", createIssue)],
      ["tenant.issues", () => modern("resources/read", { uri: "tracker://issues/1" })],
      ["tenant.issues", () => legacy(rpc("tools/call", createIssue))],
      ["tenant.issues", () => legacy(rpc("resources/subscribe", { uri: "tracker://issues/1" }))],
      ["Interaction", SURFACES.authorize],
      ["RefreshToken", SURFACES.token],
    ];
    for (const [statement, send] of requests) {
      relay.failAt(statement, "refuse");
      expect(outcomeOf(await send()), String(send)).toBe(UNAVAILABLE);
      await recover();
    }
    expect(await product.sql("select from tenant.issues")).toEqual([]);

    relay.failAt("tenant.issues", "refuse");
    const batch = await legacy([rpc("ping", {}, 1), rpc("tools/call", createIssue, 2)]);
    expect(await batch.json()).toMatchObject([{ result: {} }, { error: { code: -32603 } }]);
    await recover();
  });

  it.sequential("gives an approved call's answer, and records it once it is back", async ({ expect }) => {
    const bank = await startHttpService({ "/payments": () => relay.fail("refuse") ?? { body: { id: "p1" } } });
    cleanUps.push(bank.stop);
    await acme.admin.api("PUT", "/providers/bank", { kind: "openapi", spec: BANK, baseUrl: bank.url });
    const pay = () => acme.admin.api("POST", "/commands/bank_pay", { amount: 1 });
    await acme.reviewer.decide((await pay()).body.approvalId, "approve");
    expect(await pay()).toMatchObject({ status: 200, body: { body: { id: "p1" } } });
    await recover();
    await expect.poll(async () => (await pay()).body.body).toEqual({ id: "p1" });
    expect(bank.requests).toHaveLength(1);
  });

  it.sequential("gives a resumed stream no id before it has told what the host missed", async ({ expect }) => {
    const [missed, later] = ["risk-register", "incident-log"];
    for (const slug of [missed, later])
      await legacy(rpc("resources/subscribe", { uri: `compliance://documents/${slug}` }));
    await acme.admin.upload(missed, "While the host was away");
    // This holds up the search for what it missed.
    const blocker = new pg.Client(product.database.superuserUrl);
    await blocker.connect();
    await blocker.query("begin; select from tenant.subscriptions for update");
    const stream = await fetch(acme.admin.mcpUrl(), { headers: { authorization: `Bearer ${tokens.access_token}` } });
    await acme.admin.upload(later, "Once it was back");
    let heard = "";
    for await (const text of stream.body.pipeThrough(new TextDecoderStream())) {
      heard += text;
      if (heard.includes(later)) break;
    }
    await blocker.end();
    // A host that was cut off now and resumed from this event's id would never hear of the other.
    expect([heard.includes(later), heard.includes(missed), /^id:/m.test(heard)]).toEqual([true, false, false]);
  });

  it.sequential("answers 503 to all that waits when it hangs, with more writers than connections", async ({
    expect,
  }) => {
    relay.failAt("tenant.issues", "hang");
    const writes = Array.from({ length: 40 }, () => SURFACES["API write"]());
    // One after another, each with a timeout of its own, they would outlast this test.
    expect([...new Set((await Promise.all(writes)).map(outcomeOf))]).toEqual([UNAVAILABLE]);
    for (let round = 0; round < 15; round++) expect(await askAll()).toEqual(ALL_UNAVAILABLE);
    await recover();
  });
});

const ROUTES = {
  Postgres: async (url: string) => url,
  PgBouncer: async (url: string) =>
    (await inFront(() => startPgBouncer([url], { server_login_retry: 1 }), url)).through(url),
};

describe.concurrent.each(Object.entries(ROUTES))("when a line through %s is cut,", (through, route) => {
  let url: string;
  beforeAll(async () => {
    url = await route(product.database.runtimeUrl);
  });
  const lock = (tx) => tx.run(sql`select pg_advisory_xact_lock(hashtext(${tx.tenantId})), pg_current_xact_id()`);

  it("a writer that stopped between statements loses its lock", async ({ expect }) => {
    const [tenant, line] = [crypto.randomUUID(), await ownRelay(url)];
    const cutOff = databaseAt(line.url).withTenant(tenant, "write", (tx) => lock(tx).then(() => line.fail("hang")));
    expect(isUnavailable(await cutOff.catch((error) => error))).toBe(true);
    const free = async () => (await product.sql("select pg_try_advisory_lock(hashtext($1)) as free", [tenant]))[0].free;
    const waiter = databaseAt(url);
    expect(await free()).toBe(false);
    expect(await waiter.withTenant(tenant, "write", lock)).toBe(1);
  });

  it("a writer that stopped inside a statement is ended by the one that waits for it", async ({ expect }) => {
    const [tenant, line] = [crypto.randomUUID(), await ownRelay(url)];
    const waiter = databaseAt(url);
    let waited;
    line.failAt("never arrives", "hang");
    const cutOff = databaseAt(line.url).withTenant(tenant, "write", async (tx) => {
      await lock(tx);
      waited = waiter.withTenant(tenant, "write", lock).catch((error) => error);
      await tx.run(sql`select ${"This never arrives"}::text`);
    });
    await expect(cutOff).rejects.toThrow("does not answer");
    // It was slow and not silent, so its own pool let it wait.
    const outcome = await waited;
    // PgBouncer may hold back the half message, and then Postgres finds the writer idle before the waiter gives up.
    if (through === "Postgres" || outcome !== 1)
      expect([outcome.code, isUnavailable(outcome)]).toEqual(["55P03", true]);
    expect(await waiter.withTenant(tenant, "write", lock)).toBe(1);
  });

  it("a pool gives up on a server that hangs, and then refuses at once", async ({ expect }) => {
    const line = await ownRelay();
    const db = databaseAt(await route(line.url));
    const hung = db.withTenant(crypto.randomUUID(), "read", (tx) => line.fail("hang") ?? tx.run(sql`select`));
    await expect(hung).rejects.toThrow("does not answer");
    for (let tries = 0; tries < 100; tries++) await expect(db.ping()).rejects.toThrow("does not answer");
    line.fail("refuse");
    line.mend();
    await vi.waitFor(() => db.ping(), { timeout: 30_000 });
  });

  it("a pool drops a connection that died in silence, although new ones work", async ({ expect }) => {
    const line = await ownRelay(url);
    const db = databaseAt(line.url);
    await db.ping();
    line.fail("hang");
    line.mend();
    const failed = vi.fn();
    db.ping().catch(failed);
    // The poll gives up before the minute that a slow statement gets.
    await expect.poll(() => failed.mock.lastCall?.[0].message).toBe("Postgres does not answer");
    await db.ping();
  });
});

describe.concurrent("a worker", () => {
  it("that starts while Postgres is away works once it is back", async ({ expect }) => {
    const line = await ownRelay();
    const db = databaseAt(line.url);
    const note = vi.fn(async () => {});
    await db.withTenant(crypto.randomUUID(), "write", (tx) => enqueue(tx, "note", "waiting"));
    line.fail("refuse");
    const jobs = await startJobs(line.url, db, silent, { tasks: { note }, hourly: async () => {} });
    await expect(db.ping()).rejects.toThrow();
    line.mend();
    await expect.poll(() => note).toHaveBeenCalled();
    await jobs.stop();
  });
});
