import { request } from "node:http";
import { decodeJwt } from "jose";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { APPROVAL_HEADER, TOKEN_REVOKED } from "#api";
import { MAX_CONNECTOR_ATTACHMENTS, MAX_CONNECTOR_INSTANCES, MAX_LINK_MESSAGE_BYTES, sha256 } from "#core";
import { BANK, useGateway } from "../support/product/gateway.ts";
import { dial, ScriptedConnector } from "../support/upstreams/scripted-connector.ts";

const gateway = useGateway();
const replica = (index: number) => gateway.product.replicas[index].url;
let token: string;
let started: ScriptedConnector[] = [];
let turn = 0;

const newToken = async (name: string) => (await gateway.tenant.admin.api("POST", "/connectors", { name })).body.token;
const run = (command: string, input = {}, by = gateway.tenant.author) => by.api("POST", `/commands/${command}`, input);
const stateOf = async (id: string) => (await gateway.tenant.author.get(`/approvals/${id}`)).state;

/** Members call replica 0, so a link on replica 1 is reached through the relay. */
async function attach(index: number, withToken = token) {
  const connector = await new ScriptedConnector(withToken).attach(replica(index));
  started.push(connector);
  return connector;
}

async function stopAll() {
  await Promise.all(started.map((connector) => connector.stop()));
  started = [];
  const linked = "select from tenant.connector_instances where tenant_id = $1 and link is not null";
  await vi.waitFor(async () => expect(await gateway.sql(linked)).toEqual([]), { timeout: 5_000, interval: 10 });
  // No later test waits for an instance that this one cut off.
  await gateway.sql("update tenant.connector_instances set awaited_until = null where tenant_id = $1");
}

async function approvedPayment() {
  const input = { amount: ++turn };
  return { input, id: await gateway.approved("bank_pay", input) };
}

beforeAll(async () => {
  token = await newToken("office");
  await attach(1);
  await gateway.register("desk", { kind: "mcp", connector: "office", server: "desk", effects: { look: "read" } });
  await gateway.register("bank", { kind: "openapi", connector: "office", server: "the bank" });
  await stopAll();
});
afterEach(stopAll);

describe.each([
  ["on the caller's replica", 0],
  ["on another replica", 1],
])("a link %s", (_, index) => {
  it("carries a read, and an approved call whose statement names the instance", async () => {
    const connector = await attach(index);
    expect(JSON.stringify((await run("desk_look")).body)).toContain(connector.instance);
    expect((await run("bank_people", { fields: "a b" })).body.body).toEqual({ path: "/people?fields=a%20b" });
    const id = await gateway.approved("desk_move", { index });
    expect((await run("desk_move", { index })).status).toBe(200);
    const { headers, member } = connector.calls.at(-1);
    expect(decodeJwt(headers[APPROVAL_HEADER])).toMatchObject({
      ...{ request: id, sub: member, process: connector.instance, aud: "connector://office/desk" },
    });
  });

  it("makes a write unknown when it breaks in mid-call, and sends it to no other instance", async () => {
    const both = [await attach(index), await attach(index)];
    for (const connector of both) connector.onCall = () => void connector.socket.terminate() ?? true;
    const { id, input } = await approvedPayment();
    await run("bank_pay", input);
    expect(await stateOf(id)).toBe("unknown");
    expect((await run("bank_pay", input)).body.code).toBe("outcome_unknown");
    expect(both.flatMap(({ calls }) => calls)).toHaveLength(1);
  });

  it("leaves the approval unspent when the connector refuses the call", async () => {
    const connector = await attach(index);
    connector.onCall = ({ id }) => void connector.send({ type: "refused", id, reason: "It is full." }) ?? true;
    const { id, input } = await approvedPayment();
    expect((await run("bank_pay", input)).body.detail).toContain("It is full.");
    expect(await stateOf(id)).toBe("approved");
  });

  it.each([
    ["is stopping", (id) => ({ type: "refused", id, reason: "Stopping.", stopping: true })],
    ["has stopped without taking it", () => ({ type: "bye" })],
  ])("sends a write to another instance if the first %s", async (_, frameFor) => {
    const both = [await attach(index), await attach(index)];
    const calls = () => both.flatMap(({ calls }) => calls);
    for (const one of both) one.onCall = ({ id }) => calls().length === 1 && (void one.send(frameFor(id)) ?? true);
    const { input } = await approvedPayment();
    expect((await run("bank_pay", input)).status).toBe(200);
    const named = calls().map(({ headers }) => decodeJwt(headers[APPROVAL_HEADER]).process);
    expect(named).toEqual(both.map(({ instance }) => instance));
  });

  it("is closed when its token is revoked, and carries nothing more", async () => {
    const name = `brief${index}`;
    const connector = await attach(index, await newToken(name));
    await gateway.register(name, { kind: "openapi", connector: name, server: "the bank" });
    expect((await run(`${name}_echo`)).status).toBe(200);
    // It does not hear the close, as a stolen token's holder would choose not to.
    connector.socket.pause();
    await gateway.tenant.admin.api("DELETE", `/connectors/${name}`);
    expect((await run(`${name}_echo`)).body.detail).toContain("its token was revoked");
    connector.socket.resume();
    expect(await connector.closed).toBe(TOKEN_REVOKED);
    expect(connector.calls).toHaveLength(1);
    expect(await dial(replica(index), connector.token)).toBe(401);
  });
});

it("checks the token before each exchange, even if no replica was told of the change", async () => {
  const connector = await attach(0, await newToken("quiet"));
  await gateway.register("quiet", { kind: "openapi", connector: "quiet", server: "the bank" });
  expect((await run("quiet_echo")).status).toBe(200);
  const move =
    "update tenant.ledger_heads set only_calls_until = hash, only_calls_since = 'moved' where tenant_id = $1";
  await gateway.sql(`with gone as (delete from tenant.connectors where tenant_id = $1 and name = 'quiet') ${move}`);
  expect((await run("quiet_echo")).status).toBe(502);
  expect([await connector.closed, connector.calls.length]).toEqual([TOKEN_REVOKED, 1]);
});

it("leaves the approval unspent while the connector is away, and spends it once it is back", async () => {
  const { id, input } = await approvedPayment();
  expect((await run("bank_pay", input)).body.detail).toContain("The connector office is away");
  expect(await stateOf(id)).toBe("approved");
  const connector = await attach(1);
  expect((await run("bank_pay", input)).status).toBe(200);
  expect([await stateOf(id), connector.calls.length]).toEqual(["done", 1]);
});

it("keeps a session through a link that breaks and comes back on another replica", async () => {
  const connector = await attach(0);
  await run("desk_look");
  connector.socket.terminate();
  await vi.waitFor(async () => expect((await gateway.tenant.admin.get("/connectors")).items[0].connected).toBe(false));
  const [answer] = await Promise.all([run("desk_look"), connector.attach(replica(1))]);
  expect(answer.status).toBe(200);
  const sessions = connector.calls.map(({ headers }) => headers["mcp-session-id"]);
  expect(sessions).toEqual([sessions[0], sessions[0]]);
});

it("relays a large answer whole, and keeps no row of it", async () => {
  const connector = await attach(1);
  const piece = "confidential 😀 ".repeat(10_000);
  connector.onCall = ({ id }) => {
    connector.send({ type: "head", id, status: 200, headers: { "Content-Type": "text/plain; charset=utf-8" } });
    for (let n = 0; n < 5; n++) connector.send({ type: "data", id, text: piece });
    return void connector.send({ type: "end", id }) ?? true;
  };
  expect((await run("bank_echo")).body.body === piece.repeat(5)).toBe(true);
  const rows = () => gateway.sql("select from tenant.connector_messages where tenant_id = $1 and length(sealed) > 999");
  expect(await rows()).toEqual([]);
});

it("follows no redirect out of a connector's server", async () => {
  const connector = await attach(0);
  const service = await gateway.service();
  for (const location of [`${service.url}/echo`, "/desk", "connector://office/desk"]) {
    connector.onCall = (frame) => void connector.answer(frame, undefined, 307, { location }) ?? true;
    expect((await run("bank_echo")).status).toBe(502);
  }
  expect([service.requests, connector.frames.filter(({ server }) => server === "desk")]).toEqual([[], []]);
});

it("opens only for a connector's token, which opens nothing else", async () => {
  const { admin, slug } = gateway.tenant;
  const forged = token.slice(0, -43) + "a".repeat(43);
  for (const other of [await admin.apiToken(), await admin.hostToken(), forged, ""])
    expect(await dial(replica(0), other)).toBe(401);
  const headers = { authorization: `Bearer ${token}` };
  for (const path of ["/api/v1/me", "/api/v1/connectors", `/t/${slug}/mcp`])
    expect((await fetch(replica(0) + path, { headers })).status, path).toBe(401);
  expect((await fetch(`${replica(0)}/connector-link`, { headers })).status).toBe(400);
});

it("serves a request that offers another protocol as if it had not", async () => {
  const headers = {
    ...{ connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "content-type": "application/json" },
    authorization: `Bearer ${await gateway.tenant.admin.apiToken()}`,
  };
  const status = await new Promise((resolve, reject) => {
    request(`${replica(0)}/api/v1/connectors`, { method: "POST", headers }, (got) => resolve(got.resume().statusCode))
      .on("error", reject)
      .end('{"name": "zjava"}');
  });
  expect(status).toBeLessThan(300);
});

it("limits how often one connector attaches", async () => {
  const eager = await newToken("eager");
  await attach(0, eager);
  const [{ id }] = await gateway.sql("select id from tenant.connectors where tenant_id = $1 and name = 'eager'");
  const counted = [MAX_CONNECTOR_ATTACHMENTS, sha256(`link ${id}`)];
  await gateway.product.sql("update directory.throttles set count = $1 where key_hash = $2", counted);
  expect(await dial(replica(1), eager)).toBe(429);
  await attach(1);
});

it("limits a message's size, and the instances of one name", async () => {
  const first = await attach(0);
  await Promise.all(Array.from({ length: MAX_CONNECTOR_INSTANCES - 1 }, (_, n) => attach(n % 2)));
  expect(await (await attach(1)).closed).toBe(1013);
  first.send({ type: "data", id: 1, text: "a".repeat(MAX_LINK_MESSAGE_BYTES) });
  expect(await first.closed).toBe(1009);
});

it.each([
  [{ kind: "mcp", url: "connector://office/desk" }, "url: must be an http"],
  [{ kind: "openapi", spec: BANK, baseUrl: "connector://office/desk" }, "baseUrl: must be an http"],
  [{ kind: "openapi", spec: "connector://office/desk#spec", baseUrl: "https://a.example" }, "spec: must be"],
  [{ kind: "mcp", connector: "office", server: "desk", url: "https://a.example" }, "url: must be left out"],
  [{ kind: "mcp", connector: "office" }, "server: is required"],
  [{ kind: "mcp", connector: "office", server: ".." }, "server: is not"],
  [{ kind: "mcp", connector: "nobody", server: "desk" }, "There is no connector nobody"],
  [{ kind: "mcp", connector: "office", server: "the bank" }, 'has no mcp server "the bank"'],
  [{ kind: "mcp", connector: "office", server: "desk", credential: { type: "oauth" } }, "takes none"],
])("refuses the provider %j", async (registration, why) => {
  await attach(0);
  expect((await gateway.tenant.admin.api("PUT", "/providers/odd", registration)).body.detail).toContain(why);
});
