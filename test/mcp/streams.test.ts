import { Redis } from "ioredis";
import { importJWK, SignJWT } from "jose";
import { pino } from "pino";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { Database } from "#db";
import { openKeyring } from "#identity";
import { ask, assemble } from "../support/compliance/filing.ts";
import { connectWithToken, listen, modernRequest, post } from "../support/members/hosts.ts";
import { claimsOf } from "../support/members/oauth.ts";
import { useOwnProduct } from "../support/product/product.ts";
import { query } from "../support/services/database.ts";
import { startRedis } from "../support/services/redis.ts";

const product = useOwnProduct({ replicas: 2 });
const RISKS = "compliance://documents/risk-register";
const watchRisks = { resourceSubscriptions: [RISKS] };
let acme;
let base;
let edits = 0;

beforeAll(async () => {
  acme = await product.tenant();
  base = product.replicas[1].url;
});

const change = (at?) => acme.author.upload("risk-register", `Edit ${++edits}`, { base: at });

it("tells a stream on every replica, and says only the tenant's head on Redis", async () => {
  const redis = new Redis(product.env.REDIS_URL);
  onTestFinished(() => redis.disconnect());
  const said = [];
  await redis.on("message", (_channel, message) => said.push(message)).subscribe(`countersign:head:${acme.id}`);
  const streams = await Promise.all(
    product.replicas.map(async ({ url }) => listen(await acme.reviewer.host({ base: url }), watchRisks)),
  );
  await acme.author.upload("incident-log", "Not watched");
  await change();
  await expect.poll(() => streams.map(({ updated }) => updated)).toEqual([[RISKS], [RISKS]]);
  const [{ seq }] = await query(
    product.database.superuserUrl,
    "select seq from tenant.ledger_heads where tenant_id = $1",
    [acme.id],
  );
  await expect.poll(() => said.at(-1)).toBe(seq);
});

it("honours only the URIs that the member may read, and stops when they no longer may", async () => {
  const host = await acme.author.host();
  const request = `approvals://requests/${await ask(host, await assemble(host))}`;
  const filter = { resourceSubscriptions: [request, RISKS, "compliance://documents/unknown"], toolsListChanged: true };
  const outsider = await listen(await (await acme.add("outsider", ["author"])).host({ base }), filter);
  expect(outsider.subscription.honoredFilter.resourceSubscriptions).toEqual([RISKS]);

  const member = await acme.add("demoted", ["auditor"]);
  const demoted = await listen(await member.host({ base }), filter);
  expect(demoted.subscription.honoredFilter.resourceSubscriptions).toEqual([request, RISKS]);
  await acme.admin.api("PUT", `/members/${await member.id()}/roles`, { roles: ["author"] });
  // This voids the request too.
  await change();
  await expect.poll(() => [outsider.updated, demoted.updated, demoted.lists]).toEqual([[RISKS], [RISKS], ["tools"]]);
});

it("announces a new resource", async () => {
  const stream = await listen(await acme.auditor.host({ base }), { resourcesListChanged: true });
  await assemble(await acme.author.host());
  await expect.poll(() => stream.lists).toEqual(["resources"]);
});

it("ends when the member is removed, or the grant revoked", async () => {
  const [removed, revoked] = await Promise.all([acme.add("removed", ["author"]), acme.add("revoked", ["author"])]);
  const streams = await Promise.all(
    [removed, revoked].map(async (member) => listen(await member.host({ base }), watchRisks)),
  );
  await acme.admin.api("DELETE", `/members/${await removed.id()}`);
  await revoked.api("DELETE", `/grants/${claimsOf(await revoked.hostToken()).grant_id}`);
  await change();
  for (const { subscription, updated } of streams) {
    expect(await subscription.closed).toBe("graceful");
    expect(updated).toEqual([]);
  }
});

it("ends when its token expires", async () => {
  // The product issues no token this short, so the test signs one with the product's own key.
  const db = new Database(product.env.DATABASE_URL, pino({ level: "silent" }));
  const [key] = (await openKeyring(db, product.env.SECRET_KEY)).signing.current.tokens;
  await db.close();
  const token = await new SignJWT(claimsOf(await acme.author.hostToken()))
    .setProtectedHeader({ alg: "ES256", typ: "at+jwt", kid: key.kid })
    .setExpirationTime("5s")
    .sign(await importJWK(key));
  const client = await connectWithToken(acme.author.mcpUrl(), token);
  expect(await (await client.listen(watchRisks)).closed).toBe("graceful");
  await expect
    .poll(async () => (await post(acme.author.mcpUrl(), token, modernRequest("tools/list"))).status)
    .toBe(401);
  await client.close();
});

it("loses nothing while Redis is down, or with no Redis at all", async () => {
  const redis = await startRedis();
  const replicas = await Promise.all([redis.url, ""].map((REDIS_URL) => product.addReplica({ REDIS_URL })));
  const streams = await Promise.all(
    replicas.map(async ({ url }) => listen(await acme.auditor.host({ base: url }), watchRisks)),
  );
  await redis.stop();
  await change();
  await expect.poll(() => streams.map(({ updated }) => updated.length)).toEqual([1, 1]);
  expect((await change(replicas[0].url)).status).toBe(200);
  await expect.poll(() => streams.map(({ updated }) => updated.length)).toEqual([2, 2]);

  expect(await Promise.all(replicas.map((replica) => replica.stop()))).toEqual([0, 0]);
  for (const { subscription } of streams) expect(await subscription.closed).toBe("graceful");
});

it("tells of a document that the pack did not have when the stream's replica last listed", async () => {
  const host = await acme.auditor.host({ base });
  const heard = await listen(host, { resourcesListChanged: true });
  await host.listResources();
  const structure = await acme.admin.get("/structure");
  const documents = [...structure.documents, { slug: "newcomer", title: "Newcomer", reviewDays: 90 }];
  expect((await acme.admin.api("PUT", "/structure", { ...structure, documents })).status).toBe(200);
  await acme.admin.upload("newcomer", "# New");
  await expect.poll(() => heard.lists).toContain("resources");
});

it("is fit for proxies and browsers", async () => {
  const request = modernRequest("subscriptions/listen", { notifications: watchRisks });
  const stream = await post(acme.author.mcpUrl(), await acme.author.hostToken(), request, {
    origin: "https://claude.ai",
  });
  expect(Object.fromEntries(stream.headers)).toMatchObject({
    "content-type": "text/event-stream",
    "x-accel-buffering": "no",
    "access-control-allow-origin": "*",
  });
  await stream.body.cancel();
});
