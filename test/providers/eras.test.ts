import { describe, expect, it } from "vitest";
import { LEGACY, listen, MODERN, modernRequest, post, refusalOf, textOf } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { BOTH, rpcError, said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const LINK = "https://pay.example/consent";
const tools = {
  era: { run: (_, { headers }) => said(headers["mcp-protocol-version"]) },
  use: { run: ({ db }, { session }) => said(Object.assign(session, { db }).db) },
  clear: { run: (_, { session }) => said(`cleared ${session?.db}`) },
  nothing: { run: () => ({ ...said("null"), structuredContent: null }) },
  consent: {
    run() {
      const elicitations = [{ mode: "url", elicitationId: "1", url: LINK, message: "Agree here" }];
      throw rpcError(-32042, "Consent is needed", { elicitations });
    },
  },
  query: {
    inputSchema: {
      type: "object",
      properties: {
        region: { type: "string", "x-mcp-header": "Region" },
        page: { type: "object", properties: { size: { type: "integer", "x-mcp-header": "Size" } } },
      },
    },
    run: () => said("rows"),
  },
};
let servers = 0;

async function serve(era: string, settings = {}) {
  const upstream = await gateway.upstream({ era, tools });
  const name = `era${++servers}`;
  const effects = { "*": "read", use: "write", clear: "consequential" };
  await gateway.register(name, { kind: "mcp", url: upstream.url, effects, ...settings });
  const call = async (era: string, tool: string, args = {}, replica = 0) => {
    const host = await gateway.tenant.author.host({ era, base: gateway.product.replicas[replica].url });
    return host.callTool({ name: `${name}_${tool}`, arguments: args });
  };
  const eras = async (replica = 0) => [
    textOf(await call(LEGACY, "era", {}, replica)),
    textOf(await call(MODERN, "era", {}, replica)),
  ];
  return { upstream, name, call, eras };
}

async function send(request, headers = {}, member = gateway.tenant.author) {
  const response = await post(member.mcpUrl(), await member.hostToken(), request, headers);
  return { status: response.status, ...(await response.json()) };
}

const olderCall = (revision: string, name: string, args = {}) => ({
  headers: { "content-type": "application/json", "mcp-protocol-version": revision },
  body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
});

describe("a server that speaks both eras", () => {
  it("is spoken to in each host's own, on every replica", async () => {
    const { eras } = await serve(BOTH);
    expect(await eras()).toEqual([LEGACY, MODERN]);
    expect(await eras(1)).toEqual([LEGACY, MODERN]);
  });

  it("runs an approved call in the session that its reviewer was shown, whoever spends it", async () => {
    const { call } = await serve(BOTH);
    await call(LEGACY, "use", { db: "staging" });
    await gateway.tenant.reviewer.decide(refusalOf(await call(LEGACY, "clear")).approvalId, "approve");
    expect(textOf(await call(MODERN, "clear", {}, 1))).toBe("cleared staging");
  });

  it("does not run that call in 2026 when the session cannot be reached", async () => {
    const { upstream, call } = await serve(BOTH);
    await call(LEGACY, "use", { db: "staging" });
    await gateway.tenant.reviewer.decide(refusalOf(await call(LEGACY, "clear")).approvalId, "approve");
    upstream.intercept = ({ headers }, response) =>
      headers["mcp-protocol-version"] !== MODERN && response.writeHead(429).end();
    expect((await call(MODERN, "clear", {}, 1)).isError).toBe(true);
    expect(upstream.calls("clear")).toEqual([]);
  });

  it("is spoken to in the revision that an admin names, from the first request on", async () => {
    const { upstream, name, eras } = await serve(BOTH, { protocol: "2025-06-18" });
    const set = (protocol) => gateway.tenant.admin.api("PATCH", `/providers/${name}`, { protocol });
    expect(await eras()).toEqual(["2025-06-18", "2025-06-18"]);
    expect(upstream.received.map(({ method }) => method)).not.toContain("server/discover");
    expect((await set(MODERN)).body.protocol).toBe(MODERN);
    expect(await eras()).toEqual([MODERN, MODERN]);
    expect((await set(null)).body.protocol).toBeNull();
    expect(await eras()).toEqual([LEGACY, MODERN]);
    expect((await set("2023-01-01")).body.code).toBe("invalid_input");
  });
});

it("offers 2025 only once to a server that speaks only 2026", async () => {
  const { upstream, eras } = await serve(MODERN);
  expect([...(await eras()), ...(await eras())]).toEqual([MODERN, MODERN, MODERN, MODERN]);
  expect(upstream.received.filter(({ method }) => method === "initialize")).toHaveLength(1);
});

it("passes a server's notice of changed tools to the member whose session heard it, and to no other", async () => {
  const { upstream, name, call } = await serve(MODERN);
  const { author, reviewer2 } = gateway.tenant;
  const [own, others] = await Promise.all(
    [author, reviewer2].map(async (member) => listen(await member.host(), { toolsListChanged: true })),
  );
  await call(MODERN, "era");
  await expect.poll(() => upstream.announce("tools") ?? own.lists).toContain("tools");
  expect(others.lists).toEqual([]);
  expect((await gateway.tenant.admin.get(`/providers/${name}`)).changeDigest).toBeNull();
  await Promise.all([own, others].map(({ subscription }) => subscription.close()));
});

it("refuses a protocol that the server does not speak", async () => {
  const { url } = await gateway.upstream({ era: LEGACY, tools });
  const { body } = await gateway.tenant.admin.api("PUT", "/providers/old", { kind: "mcp", url, protocol: MODERN });
  expect(body.detail).toContain(`does not speak MCP ${MODERN}`);
});

it("gives a server's -32042 as text to a host whose revision has no such error", async () => {
  const { name } = await serve(LEGACY);
  const { result } = await send(olderCall("2025-06-18", `${name}_consent`));
  expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(`Agree here ${LINK}`)]);
  expect((await send(olderCall(LEGACY, `${name}_consent`))).error.code).toBe(-32042);
});

it("passes on null as a 2026 tool's structured content", async () => {
  const { call } = await serve(MODERN);
  expect((await call(MODERN, "nothing")).structuredContent).toBeNull();
  expect((await call(LEGACY, "nothing")).structuredContent).toEqual({ result: null });
});

it("runs a call only if its Mcp-Param headers say what its arguments do", async () => {
  const { upstream, name: provider } = await serve(MODERN);
  const name = `${provider}_query`;
  const modern = (args, more = {}) => modernRequest("tools/call", { name, arguments: args, ...more });
  const [eu, zurich] = [{ region: "eu" }, `=?base64?${Buffer.from("Zürich").toString("base64")}?=`];
  for (const [request, headers] of [
    [modern(eu), {}],
    [modern(eu), { "mcp-param-region": "us" }],
    [modern(eu, { requestState: "again" }), { "mcp-param-region": "us" }],
    [modern({}), { "mcp-param-region": "us" }],
    [modern(eu), { "mcp-param-region": "=?base64?ZXU?=" }],
    [modern({ page: { size: 5 } }), { "mcp-param-size": "50" }],
    [olderCall(LEGACY, name, eu), { "mcp-param-region": "us" }],
  ])
    expect(await send(request, headers), request.body).toMatchObject({ status: 400, error: { code: -32020 } });
  expect(upstream.calls("query")).toEqual([]);
  for (const [request, headers] of [
    [modern({ region: "Zürich", page: { size: 5 } }), { "mcp-param-region": zurich, "mcp-param-size": "5.0" }],
    [modern({}), {}],
    [olderCall(LEGACY, name, eu), {}],
  ])
    expect(textOf((await send(request, headers)).result)).toBe("rows");
  // The provider's policy hides the tool from an auditor, who must not learn its arguments.
  expect(refusalOf((await send(modern(eu), {}, gateway.tenant.auditor)).result).code).toBe("policy_denied");
});
