import { afterAll, afterEach, beforeAll, expect, it, vi } from "vitest";
import { SEALED_PREFIX } from "#identity";
import { startBalancer } from "../../support/network/balancer.ts";
import { startCli } from "../../support/product/cli.ts";
import { startConnector } from "../../support/product/connector.ts";
import { useOwnProduct } from "../../support/product/product.ts";
import { startHttpService } from "../../support/upstreams/http-service.ts";
import { stampsFile } from "../../support/upstreams/stamps.ts";

// Members call replica 0. There is no Redis, so every relayed message is found by polling.
const product = useOwnProduct({ replicas: 3, env: { REDIS_URL: "" } });
let tenant;
let token: string;
let service;
let balancer;
let connector;
let target = 1;
let hold: Promise<unknown> | undefined;
let release = () => {};
const connectors = [];

async function connect() {
  connectors.push(await startConnector(balancer.url, token, stampsFile(product.origin, `${service.url}/stamp`)));
  return connectors.at(-1);
}

const run = (paper: string) => tenant.author.api("POST", "/commands/shed_stamp", { paper });
const stamped = (paper: string) => service.requests.filter(({ text }) => text.includes(`"${paper}"`)).length;
const stateOf = async (id: string) => (await tenant.author.get(`/approvals/${id}`)).state;

async function approved(paper: string) {
  const { approvalId } = (await run(paper)).body;
  await tenant.reviewer.decide(approvalId, "approve");
  return approvalId;
}

/** Makes an approved call, whose answer the server holds back until `release`. */
async function held(paper: string) {
  const id = await approved(paper);
  hold = new Promise<void>((resolve) => {
    release = resolve;
  });
  const answer = run(paper);
  await vi.waitUntil(() => stamped(paper), { timeout: 20_000 });
  hold = undefined;
  return { id, answer };
}

beforeAll(async () => {
  tenant = await product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } as never });
  ({ token } = (await tenant.admin.api("POST", "/connectors", { name: "shed" })).body);
  service = await startHttpService({ "/stamp": async () => (await hold) ?? { body: "Stamped." } });
  balancer = await startBalancer(() => product.replicas[target].port);
  connector = await connect();
  const provider = { kind: "mcp", connector: "shed", server: "stamps" };
  expect((await tenant.admin.api("PUT", "/providers/shed", provider)).status).toBe(200);
});
afterEach(() => release());
afterAll(async () => {
  await Promise.all(connectors.map((one) => one.stop("SIGKILL")));
  balancer?.stop();
  service?.stop();
});

it("finishes a relayed write while the replica that has the link stops, and goes on through another", async () => {
  const { id, answer } = await held("first");
  target = 2;
  const stopped = product.replicas[1].stop();
  const isClosed = () =>
    fetch(`${product.replicas[1].url}/healthz`).then(
      () => false,
      () => true,
    );
  await vi.waitUntil(isClosed, { timeout: 10_000 });
  release();
  expect([(await answer).status, await stateOf(id), await stopped]).toEqual([200, "done", 0]);
  await approved("second");
  expect((await run("second")).status).toBe(200);
});

it("withdraws a call that a frozen replica does not take, so that it never runs late", async () => {
  const id = await approved("frozen");
  void product.replicas[2].stop("SIGSTOP");
  const answer = run("frozen");
  const waiting = async () => (await product.sql("select sealed from tenant.connector_messages")).at(0);
  const { sealed } = await vi.waitUntil(waiting, { timeout: 10_000, interval: 5 });
  expect(sealed.startsWith(SEALED_PREFIX)).toBe(true);
  const isUnreachable = "select from tenant.connector_instances where awaited_until is not null";
  await vi.waitUntil(async () => (await product.sql(isUnreachable)).length, { timeout: 10_000 });
  expect(stamped("frozen")).toBe(0);
  void product.replicas[2].stop("SIGCONT");
  // Its next heartbeat brings the link back, which may be in time for this very call.
  if ((await answer).status !== 200) await vi.waitUntil(async () => (await run("frozen")).status === 200, 10_000);
  expect([await stateOf(id), stamped("frozen")]).toEqual(["done", 1]);
});

it("makes a write unknown when the replica that has the link is killed, and goes on through another", async () => {
  const { id, answer } = await held("third");
  target = 0;
  await product.replicas[2].stop("SIGKILL");
  expect([(await answer).body.code, await stateOf(id)]).toEqual(["outcome_unknown", "unknown"]);
  release();
  await approved("fourth");
  expect([(await run("fourth")).status, stamped("third")]).toEqual([200, 1]);
});

it("hands the work to a second instance while the first finishes its call and stops", async () => {
  const { answer } = await held("fifth");
  await connect();
  const stopped = connector.stop();
  await vi.waitUntil(() => connector.log().includes("Stopping"));
  const { status, body } = await tenant.admin.api("POST", "/providers/shed/check");
  expect([status, body.health.state]).toEqual([200, "healthy"]);
  release();
  expect([(await answer).status, await stopped]).toEqual([200, 0]);
  await approved("sixth");
  expect((await run("sixth")).status).toBe(200);
});

it("ends the connector of a tenant that is suspended", async () => {
  expect(await startCli(["tenants", "suspend", tenant.slug], product.env).exited).toBe(0);
  expect(await connectors.at(-1).exited).toBe(1);
});
