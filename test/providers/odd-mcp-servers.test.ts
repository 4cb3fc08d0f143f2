import { describe, expect, it } from "vitest";
import { LEGACY, MODERN, modernRequest, post, textOf } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { rpcError, SSE, said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const tools = {
  charge: { run: () => said("charged") },
  note: { run: () => said("noted") },
  find: { run: () => said("found") },
};
let servers = 0;

async function serve(options, settings = {}) {
  const upstream = await gateway.upstream({ era: LEGACY, tools, ...options });
  const name = `odd${++servers}`;
  await gateway.register(name, {
    kind: "mcp",
    url: upstream.url,
    effects: { note: "write", find: "read" },
    ...settings,
  });
  const run = (tool: string) => gateway.tenant.author.api("POST", `/commands/${name}_${tool}`, {});
  return { upstream, name, run };
}

const stateOf = async (id: string) => (await gateway.tenant.author.get(`/approvals/${id}`)).state;
const answer = (response, status: number, message) =>
  response
    .writeHead(status, { "content-type": "application/json" })
    .end(JSON.stringify({ jsonrpc: "2.0", ...message }));

it.each([
  [LEGACY, 422],
  [LEGACY, 406],
  [SSE, 415],
])("uses a %s server that answers what it does not know with a plain %i", async (era, status) => {
  const intercept = ({ url }, response, body) =>
    (era === SSE ? body && url === "/mcp" : body?.method === "server/discover") && response.writeHead(status).end("No");
  const { run } = await serve({ era, intercept });
  expect(textOf((await run("find")).body)).toBe("found");
});

it("takes null for a field that is left out, and keeps it in data", async () => {
  const { upstream, name } = await serve({});
  const host = await gateway.tenant.author.host({ era: LEGACY });
  const block = { type: "text", text: "charged", annotations: { priority: null }, _meta: null };
  const result = { content: [block], structuredContent: { owner: null }, isError: null, _meta: null };
  let reply: object = { result, error: null, took: 3 };
  upstream.intercept = (_request, response, body) =>
    body?.method === "tools/call" && answer(response, 200, { id: body.id, ...reply });
  const done = await gateway.approved(`${name}_charge`, {});
  const given = await host.callTool({ name: `${name}_charge` });
  expect([textOf(given), given.structuredContent, await stateOf(done)]).toEqual(["charged", { owner: null }, "done"]);

  reply = { result: null, error: { code: -32000, message: "Declined" } };
  const failed = await gateway.approved(`${name}_charge`, { order: 2 });
  await expect(host.callTool({ name: `${name}_charge`, arguments: { order: 2 } })).rejects.toThrow("Declined");
  expect([await stateOf(failed), upstream.calls("charge").length]).toEqual(["failed", 2]);
});

it.each([LEGACY, SSE])("sends a load balancer's cookies back to a %s server, each in its own session", async (era) => {
  const [cookies, strays] = [new Map(), []];
  let issued = 0;
  const intercept = ({ method, url, headers }, response, body) => {
    const session = headers["mcp-session-id"] ?? url.split("sessionId=")[1];
    if (era === SSE ? method === "GET" : body?.method === "initialize")
      response.setHeader("set-cookie", [`node=${++issued}; Path=/; HttpOnly`, "zone=a"]);
    if (!session) return false;
    if (!cookies.has(session)) cookies.set(session, headers.cookie);
    if (/^key=s3cret-value; node=\d+; zone=a$/.test(headers.cookie) && cookies.get(session) === headers.cookie)
      return false;
    strays.push(headers.cookie);
    return response.writeHead(404).end();
  };
  const credential = { type: "header", name: "Cookie", value: "key=s3cret-value" };
  const { upstream, name, run } = await serve({ era, intercept }, { credential });
  expect((await run("note")).status).toBe(200);
  const token = await gateway.tenant.author.hostToken();
  const url = new URL(new URL(gateway.tenant.author.mcpUrl()).pathname, gateway.product.replicas[1].url).href;
  await post(url, token, modernRequest("tools/call", { name: `${name}_note` }));
  const sent = upstream.calls("note").map(({ headers }) => headers.cookie);
  expect([sent, strays, new Set(cookies.values()).size]).toEqual([[sent[0], sent[0]], [], cookies.size]);
});

describe.each([
  ["200 and an error", 200, (id) => id],
  ["200 and an error for no request", 200, () => null],
  ["401", 401, () => null],
  ["500", 500, () => null],
])("a server that answers a forgotten session with %s", (_, status, idOf) => {
  it.each([false, true])(
    "gets reads and writes in a new one, and each write once (stateless: %s)",
    async (stateless) => {
      const { upstream, run } = await serve({}, { stateless });
      upstream.intercept = ({ headers }, response, body) =>
        headers["mcp-session-id"] &&
        !upstream.sessions.has(headers["mcp-session-id"]) &&
        answer(response, status, { id: idOf(body?.id), error: { code: -32000, message: "No" } });
      await run("find");
      upstream.sessions.clear();
      expect((await run("find")).body).toMatchObject(said("found"));
      upstream.sessions.clear();
      expect([(await run("note")).status, upstream.calls("note").length]).toEqual([200, 1]);
    },
  );
});

it("never sends a write again, though its session ended with it", async () => {
  const { upstream, name, run } = await serve({});
  const id = await gateway.approved(`${name}_charge`, {});
  upstream.intercept = (_request, response, body) => {
    if (body?.method !== "tools/call") return false;
    upstream.sessions.clear();
    return response.writeHead(500).end();
  };
  await run("charge");
  await run("charge");
  expect([upstream.calls("charge").length, await stateOf(id)]).toEqual([1, "unknown"]);
});

it("keeps a session through a read's own error, and through a time when the credential is refused", async () => {
  const find = { run: () => Promise.reject(rpcError(-32000, "No such order")) };
  const { upstream, run } = await serve({ tools: { ...tools, find } });
  await run("note");
  await run("find");
  expect(upstream.calls("find")).toHaveLength(1);
  upstream.intercept = (_request, response) => response.writeHead(401).end();
  for (const tool of ["find", "note"]) expect((await run(tool)).body.code).toBe("upstream_failed");
  upstream.intercept = undefined;
  await run("note");
  const [first, ...later] = upstream.calls("note").map(({ headers }) => headers["mcp-session-id"]);
  expect(later).toEqual([first]);
});

it.each([[[1, 2]], ["paid"], [0]])("gives the structured content %j to a host of either era", async (value) => {
  const listing = { run: () => ({ content: [], structuredContent: value }) };
  const { name } = await serve({ era: MODERN, tools: { ...tools, charge: listing, find: listing } });
  const [older, newer] = await Promise.all([LEGACY, MODERN].map((era) => gateway.tenant.author.host({ era })));
  expect((await newer.callTool({ name: `${name}_find` })).structuredContent).toEqual(value);
  await gateway.approved(`${name}_charge`, {});
  const charge = () => older.callTool({ name: `${name}_charge` });
  expect(await charge()).toEqual({ ...said(JSON.stringify(value)), structuredContent: { result: value } });
  expect((await charge()).structuredContent).toEqual({ result: value, countersign_repeat: expect.any(String) });
});

describe("a host that declares URL elicitation", () => {
  const capabilities = { elicitation: { url: {} } };
  const send = async (request, headers?) =>
    post(gateway.tenant.author.mcpUrl(), await gateway.tenant.author.hostToken(), request, headers);

  it("and ignores the offer gets the link as text when it calls again", async () => {
    const { name } = await serve({});
    const _meta = { "io.modelcontextprotocol/clientCapabilities": capabilities };
    const call = async () =>
      (await (await send(modernRequest("tools/call", { name: `${name}_charge`, _meta }))).json()).result;
    const { url } = (await call()).inputRequests.review.params;
    expect(textOf(await call())).toContain(url);
  });

  it("in a revision that has none gets the link as text at once", async () => {
    const { name } = await serve({});
    const request = (method: string, params) => ({
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const clientInfo = { name: "older", version: "1" };
    const begun = await send(request("initialize", { protocolVersion: "2025-06-18", capabilities, clientInfo }));
    const session = { "mcp-session-id": begun.headers.get("mcp-session-id") };
    const { result } = await (await send(request("tools/call", { name: `${name}_charge` }), session)).json();
    expect(textOf(result)).toContain(result._meta["countersign/refusal"].reviewUrl);
  });
});
