import { describe, expect, it, onTestFinished } from "vitest";
import { LEGACY, MODERN } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { long, SSE, said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const NAMES = { [MODERN]: "new", [LEGACY]: "old", [SSE]: "sse" };
const ERAS = Object.keys(NAMES);
const ID = "1234567890123456789";
const shops = {};
let orders = 0;

const run = (command: string, input) => gateway.tenant.author.api("POST", `/commands/${command}`, input);
const stateOf = async (id: string) => (await gateway.tenant.author.get(`/approvals/${id}`)).state;
const error = (id, code: number, message: string, data?) =>
  JSON.stringify({ jsonrpc: "2.0", id, error: { code, message, data } });

const tools = {
  charge: { run: () => said("charged") },
  note: { run: () => said("noted") },
  find: {
    outputSchema: {
      type: "object",
      properties: { id: { type: "integer" }, mass: { type: "number" }, rows: { items: { $ref: "#/$defs/row" } } },
      $defs: { row: { type: "object", properties: { owner: { anyOf: [{ type: "integer" }, { type: "null" }] } } } },
    },
    run: () => ({
      ...said("found"),
      structuredContent: { id: long(ID), mass: long(ID), rows: [{ owner: long(`-${ID}`) }], star: 2e30, small: 7 },
    }),
  },
  pin: {
    inputSchema: {
      type: "object",
      properties: {
        id: { type: "integer" },
        label: { type: "string" },
        serial: { type: "integer" },
        page: { type: "integer", maximum: 100 },
        after: { type: "array", items: { type: "integer" } },
      },
    },
    run: () => said("pinned"),
  },
};

/** A server of this era, with nothing received so far. */
async function shop(era: string) {
  if (!shops[era]) {
    shops[era] = await gateway.upstream({ era, tools });
    const effects = { note: "write", find: "read" };
    await gateway.register(NAMES[era], { kind: "mcp", url: shops[era].url, effects });
  }
  shops[era].received.length = 0;
  onTestFinished(() => void Object.assign(shops[era], { intercept: undefined, forgotten: 404 }));
  return shops[era];
}

const answering = (status: number, body) => (_, response, message) =>
  message?.method === "tools/call" &&
  response.writeHead(status, { "content-type": "application/json" }).end(body(message.id));

const EXPIRED = "Card charged, but the checkout session has expired";
const result = (id, value) => JSON.stringify({ jsonrpc: "2.0", id, result: value });

describe.each(ERAS)("a %s server that acts", (era) => {
  it.each([
    ["400 and an error about a session", 400, (id) => error(id, -32000, EXPIRED), "failed"],
    ["400 and an error for no request", 400, () => error(null, -32000, "Server not initialized"), "unknown"],
    ["400 and a page", 400, () => "<h1>Bad Request</h1>", "unknown"],
    ["404 and an error for the request", 404, (id) => error(id, -32000, "No such session of checkout"), "failed"],
    ["429", 429, () => "", "unknown"],
    ["404, though no session has ended", 404, () => "", "unknown"],
    ...(era === MODERN
      ? [["a bare wish to be called again", 200, (id) => result(id, { resultType: "input_required" }), "unknown"]]
      : []),
  ])("and answers with %s gets each write once", async (_, status, body, state) => {
    const upstream = await shop(era);
    const input = { order: ++orders };
    const id = await gateway.approved(`${NAMES[era]}_charge`, input);
    upstream.intercept = answering(status, body);
    for (let call = 0; call < 3; call++) await run(`${NAMES[era]}_charge`, input);
    expect([upstream.calls("charge").length, await stateOf(id)]).toEqual([1, state]);

    const { code } = (await run(`${NAMES[era]}_note`, input)).body;
    expect([upstream.calls("note").length, code === "outcome_unknown"]).toEqual([1, state === "unknown"]);
  });
});

it.each([
  [LEGACY, 404, () => error(null, -32001, "Session not found")],
  [MODERN, 400, (id) => error(id, -32022, "Unsupported protocol version", { supported: ["2099-01-01"] })],
])("keeps an approval while a %s server answers %s, which MCP defines as not processed", async (era, status, body) => {
  const upstream = await gateway.upstream({ era, tools });
  const name = `refusing${status}`;
  await gateway.register(name, { kind: "mcp", url: upstream.url });
  const id = await gateway.approved(`${name}_charge`, {});
  upstream.intercept = (request, response, message) => {
    if (message?.method === "tools/call") upstream.sessions.clear();
    return answering(status, body)(request, response, message);
  };
  expect([(await run(`${name}_charge`, {})).body.code, await stateOf(id)]).toEqual(["upstream_failed", "approved"]);
  upstream.intercept = undefined;
  upstream.received.length = 0;
  await run(`${name}_charge`, {});
  expect([upstream.calls("charge").length, await stateOf(id)]).toEqual([1, "done"]);
});

it.each([
  [LEGACY, 400],
  [LEGACY, 500],
  [SSE, 400],
])(
  "sends a write once, in a new session, after a %s server that answers %s forgot the old one",
  async (era, status) => {
    const upstream = await shop(era);
    await run(`${NAMES[era]}_note`, {});
    upstream.forgotten = status;
    upstream.sessions.clear();
    expect([(await run(`${NAMES[era]}_note`, {})).status, upstream.calls("note").length]).toEqual([200, 2]);
  },
);

it("calls again with the state of a server that asks for that, and never once it speaks an older revision", async () => {
  const busy = { resultType: "input_required", requestState: "busy" };
  const upstream = await gateway.upstream({
    tools: { charge: { run: (_, { state }) => (state ? said("charged") : busy) } },
  });
  await gateway.register("busy", { kind: "mcp", url: upstream.url });
  await gateway.approved("busy_charge", {});
  expect((await run("busy_charge", {})).status).toBe(200);
  expect(upstream.calls("charge").map(({ params }) => params.requestState)).toEqual([undefined, "busy"]);

  const id = await gateway.approved("busy_charge", { order: 2 });
  upstream.received.length = 0;
  upstream.intercept = (request, response, body) => {
    if (!body?.params?.requestState) return false;
    upstream.era = LEGACY;
    return answering(400, (id) => error(id, -32022, "Unsupported protocol version"))(request, response, body);
  };
  await run("busy_charge", { order: 2 });
  expect(upstream.calls("charge").map(({ params }) => params.requestState)).toEqual([undefined, "busy"]);
  expect(await stateOf(id)).toBe("unknown");
});

it.each(ERAS)("carries a 19-digit id from a %s server to a host, and back as an integer", async (era) => {
  const upstream = await shop(era);
  const host = await gateway.tenant.author.host({ era: LEGACY });
  // From now on the SDK checks each result against the listed schema.
  const { tools: listed } = await host.listTools();
  expect(listed.find(({ name }) => name === `${NAMES[era]}_find`).outputSchema.properties.id.type).toContain("string");
  const { structuredContent } = await host.callTool({ name: `${NAMES[era]}_find` });
  expect(structuredContent).toEqual({ id: ID, mass: Number(ID), rows: [{ owner: `-${ID}` }], star: 2e30, small: 7 });

  const input = { id: ID, label: ID, serial: ID, after: [ID, 5] };
  await gateway.approved(`${NAMES[era]}_pin`, input);
  await host.callTool({ name: `${NAMES[era]}_pin`, arguments: input });
  const [{ text }] = upstream.calls("pin");
  for (const part of [`"id":${ID}`, `"label":"${ID}"`, `"serial":${ID}`, `"after":[${ID},5]`])
    expect(text).toContain(part);
  expect((await run(`${NAMES[era]}_pin`, { page: ID })).body.code).toBe("invalid_input");
});

it("shows policy a 16-digit integer as a number, however it was spelled", async () => {
  const upstream = await gateway.upstream({ tools });
  const rules = [
    { name: "authors", access: "allow" },
    { name: "not that one", require: "input.id != 4111111111111111" },
  ];
  await gateway.register("cards", {
    kind: "mcp",
    url: upstream.url,
    effects: { pin: "write" },
    policy: { rules: rules.map((rule) => ({ ...rule, commands: ["cards_pin"] })) },
  });
  expect((await run("cards_pin", { id: "4111111111111111" })).body.code).toBe("policy_denied");
  expect([(await run("cards_pin", { id: "4111111111111112" })).status, upstream.calls("pin").length]).toEqual([200, 1]);
});

it("reads a long bound in a tool's definition as plain JSON, so that its hash is the one that was accepted", async () => {
  const bounded = (maximum) => ({
    pin: { ...tools.pin, inputSchema: { type: "object", properties: { serial: { type: "integer", maximum } } } },
  });
  const upstream = await gateway.upstream({ tools: bounded(9.3e18) });
  await gateway.register("bounded", { kind: "mcp", url: upstream.url, effects: { pin: "write" } });
  upstream.tools = bounded(long("9300000000000000001"));
  expect((await gateway.tenant.admin.api("POST", "/providers/bounded/check")).body.changeDigest).toBeNull();
  await run("bounded_pin", { serial: ID });
  expect(upstream.calls("pin")[0].text).toContain(`"serial":${ID}`);
});

it("records a call as done when its result is nested too deeply to pass on", async () => {
  const nested = `${"[".repeat(5_000)}${"]".repeat(5_000)}`;
  const intercept = (_request, response, body) =>
    body?.method === "tools/call" &&
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(`{"jsonrpc": "2.0", "id": ${body.id}, "result": {"content": [], "structuredContent": {"a": ${nested}}}}`);
  const upstream = await gateway.upstream({ tools: { dig: {} }, intercept });
  await gateway.register("deep", { kind: "mcp", url: upstream.url });
  const id = await gateway.approved("deep_dig", {});
  expect((await run("deep_dig", {})).body.content[0].text).toMatch(/nested more than 500 levels/);
  expect(await stateOf(id)).toBe("done");
});
