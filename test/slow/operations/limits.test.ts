import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, it } from "vitest";
import { LEGACY, modernRequest, post } from "../../support/members/hosts.ts";
import { Product } from "../../support/product/product.ts";
import { startRedis } from "../../support/services/redis.ts";

const [MEMBER, TENANT] = [250, 400];
const product = new Product();
let redis;

beforeAll(async () => {
  redis = await startRedis();
  const env = {
    REDIS_URL: redis.url,
    LIMIT_REQUESTS_PER_MINUTE: String(MEMBER),
    LIMIT_TENANT_REQUESTS_PER_MINUTE: String(TENANT),
    LIMIT_STREAMS: "2",
    LIMIT_TENANT_STREAMS: "3",
  };
  await product.start({ replicas: 3, env });
});
afterAll(() => product.stop().finally(redis.stop));

const tenant = () => product.tenant({ documents: false, cast: { one: ["auditor"], two: ["auditor"] } });

/** Requests over the first two replicas in turn, ten at once. */
async function flood(person, count: number) {
  const answers = [];
  await person.apiToken();
  while (answers.length < count) {
    const ask = (_, index) => person.api("GET", "/me", undefined, { base: product.replicas[index % 2].url });
    answers.push(...(await Promise.all(Array.from({ length: 10 }, ask))));
  }
  return { served: answers.filter(({ status }) => status === 200).length, last: answers.at(-1) };
}

const LISTEN = modernRequest("subscriptions/listen", { notifications: { toolsListChanged: true } });
const listen = async (person, replica: number) =>
  post(person.mcpUrl(product.replicas[replica].url), await person.hostToken(), LISTEN);
/** The status of a stream that is closed again at once. */
async function tryStream(person, replica: number) {
  const response = await listen(person, replica);
  await response.body.cancel();
  return response.status;
}

it("counts a member's and a tenant's requests across replicas, and leaves other tenants alone", async () => {
  const [acme, globex] = [await tenant(), await tenant()];
  const first = await flood(acme.one, 450);
  expect(first.served).toBe(MEMBER);
  expect([first.last.status, first.last.body.code]).toEqual([429, "rate_limited"]);
  expect(Number(first.last.headers.get("retry-after"))).toSatisfy((seconds) => seconds >= 1 && seconds <= 60);
  const overMcp = await post(acme.one.mcpUrl(), await acme.one.hostToken(), modernRequest("tools/list"));
  expect([overMcp.status, overMcp.headers.has("retry-after")]).toEqual([429, true]);

  // The admin made three requests, and the first member's refusals cost the tenant nothing.
  const second = await flood(acme.two, 200);
  expect(second.served).toSatisfy((served) => served <= TENANT - MEMBER - 3 && served > TENANT - MEMBER - 10);
  expect(second.last.body.detail).toContain("Your organisation");
  expect((await flood(globex.one, 10)).served).toBe(10);
});

it("counts each message of a batch", async () => {
  const { one } = await tenant();
  const body = JSON.stringify(Array.from({ length: 20 }, (_, id) => ({ jsonrpc: "2.0", id, method: "ping" })));
  const batch = { headers: { "content-type": "application/json" }, body };
  const statuses = [];
  while (statuses.length < 13) statuses.push((await post(one.mcpUrl(), await one.hostToken(), batch)).status);
  expect(statuses).toEqual([...Array(12).fill(200), 429]);
});

it("counts streams of both eras across replicas, also after a flush, and forgets those of a replica that was killed", async () => {
  const { one, two } = await tenant();
  const headers = { authorization: `Bearer ${await one.hostToken()}`, "mcp-protocol-version": LEGACY };
  const held = [await listen(one, 0), await fetch(one.mcpUrl(product.replicas[2].url), { headers })];
  const refused = await listen(one, 1);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "5"]);
  held.push(await listen(two, 1));
  expect(held.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect((await (await listen(two, 0)).json()).error.message).toContain("Your organisation has 3 streams");

  await held.pop().body.cancel();
  await expect.poll(() => tryStream(two, 0)).toBe(200);

  const client = new Redis(redis.url);
  await client.flushall().finally(() => client.disconnect());
  await expect.poll(() => tryStream(one, 1), { interval: 200 }).toBe(429);

  await product.replicas[2].stop("SIGKILL");
  await expect.poll(() => tryStream(one, 1), { interval: 250 }).toBe(200);
  await held[0].body.cancel();
});

it("with Redis down, holds each replica to the whole limit", async () => {
  const { one, two } = await tenant();
  await redis.stop();
  expect((await flood(one, 2 * MEMBER + 20)).served).toBe(2 * MEMBER);
  const streams = [await listen(two, 0), await listen(two, 0), await listen(two, 0)];
  expect(streams.map(({ status }) => status)).toEqual([200, 200, 429]);
  await Promise.all(streams.map(({ body }) => body.cancel()));
});
