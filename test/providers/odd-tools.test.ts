import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, describe, expect, it } from "vitest";
import { LEGACY, MODERN, modernRequest, post, refusalOf, textOf } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { rpcError, said } from "../support/upstreams/mcp-upstream.ts";
import { hostFaults, ODD_INPUTS, oddTools, UNUSABLE } from "../support/upstreams/odd-tools.ts";

const gateway = useGateway();
const toolsOf = async (host) => Object.fromEntries((await host.listTools()).tools.map((tool) => [tool.name, tool]));
const namesIn = ({ inputSchema }) => Object.keys(inputSchema.properties);

describe("an MCP server with odd tools", () => {
  let upstream;
  let provider;
  let host;
  beforeAll(async () => {
    upstream = await gateway.upstream({ era: LEGACY, tools: oddTools() });
    provider = await gateway.register("odd", { kind: "mcp", url: upstream.url, effects: { "*": "read" } });
    host = await gateway.tenant.author.host();
  });

  it.each([LEGACY, MODERN])(
    "lists each to a %s host in a form that hosts take, and each can be called",
    async (era) => {
      const client = await gateway.tenant.author.host({ era });
      const tools = await toolsOf(client);
      expect(Object.values(tools).flatMap(hostFaults)).toEqual([]);
      expect(Object.keys(tools).filter((name) => name.startsWith("odd_"))).toEqual(
        Object.keys(ODD_INPUTS).map((name) => `odd_${name}`),
      );
      for (const [name, input] of Object.entries(ODD_INPUTS))
        expect((await client.callTool({ name: `odd_${name}`, arguments: input })).structuredContent, name).toEqual({
          got: input,
        });
    },
  );

  it("skips what cannot be mended, and says why", () => {
    expect(provider.skipped).toEqual(
      Object.entries(UNUSABLE).map(([key, words]) => ({ key, reason: expect.stringContaining(words) })),
    );
  });

  it("still checks a call against all of the server's schema", async () => {
    for (const [name, input] of [
      ["either", {}],
      ["tree", { root: { children: [{ children: [{ name: 1 }] }] } }],
      ["tuple", { at: ["a", 2] }],
      ["draft_04", { n: 0 }],
    ])
      expect(refusalOf(await host.callTool({ name: `odd_${name}`, arguments: input }))?.code, name).toBe(
        "invalid_input",
      );
  });

  it("reads a value inside a string by its listed type, also behind a reference or in a union", async () => {
    const got = async (name, input) => (await host.callTool({ name, arguments: input })).structuredContent?.got;
    expect(await got("odd_either", { id: "5" })).toEqual({ id: 5 });
    expect(await got("odd_either", { email: "5" })).toEqual({ email: "5" });
    expect(await got("odd_tree", { root: '{"name": "a"}' })).toEqual({ root: { name: "a" } });
  });

  it("shows plain names, and gives the server its own", async () => {
    expect(namesIn((await toolsOf(host)).odd_odd_names)).toEqual(["Sent_lt", "Sent_gt", "filter", "page_size"]);
    const result = await host.callTool({ name: "odd_odd_names", arguments: { Sent_lt: "a", page_size: "5" } });
    expect(result.structuredContent.got).toEqual({ "Sent<": "a", "page[size]": 5 });
  });

  it("lists an app's own tool only to a host that runs apps", async () => {
    const extensions = { "io.modelcontextprotocol/ui": {} };
    const _meta = { "io.modelcontextprotocol/clientCapabilities": { extensions } };
    const { author } = gateway.tenant;
    const token = await author.hostToken();
    const { result } = await (await post(author.mcpUrl(), token, modernRequest("tools/list", { _meta }))).json();
    expect(result.tools.find(({ name }) => name === "odd_app_only")._meta).toEqual({
      ui: { visibility: ["app"], resourceUri: "ui://countersign/odd+ui://page" },
    });
    const older = new Client({ name: "apps", version: "1" }, { capabilities: { extensions } });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await older.connect(new StreamableHTTPClientTransport(new URL(author.mcpUrl()), { requestInit }));
    expect(await toolsOf(older).finally(() => older.close())).toHaveProperty("odd_app_only");
    expect(textOf(await host.callTool({ name: "search_commands", arguments: { query: "app only" } }))).not.toContain(
      "app_only",
    );
    expect((await host.callTool({ name: "odd_app_only" })).isError).toBeFalsy();
  });
});

it("gives an app's page an address under ui://, which policy judges as the resource itself", async () => {
  const _meta = { ui: { resourceUri: "ui://chart" }, "ui/resourceUri": null };
  const upstream = await gateway.upstream({ tools: { draw: { _meta } }, resources: { "ui://chart": { text: "<p>" } } });
  await gateway.register("app", { kind: "mcp", url: upstream.url });
  const host = await gateway.tenant.author.host();
  const uri = "ui://countersign/app+ui://chart";
  expect((await toolsOf(host)).app_draw._meta).toEqual({ ui: { resourceUri: uri } });
  expect((await host.readResource({ uri })).contents).toEqual([{ uri, text: "<p>" }]);
  const rules = [
    { name: "all", access: "allow" },
    { name: "no page", access: "deny", commands: ["resource:app+ui://chart"] },
  ];
  expect((await gateway.tenant.admin.api("PUT", "/providers/app/policy", { rules })).status).toBe(200);
  await expect(host.readResource({ uri })).rejects.toMatchObject({ code: -32602 });
});

it("holds a header against its argument under any spelling", async () => {
  const properties = { "to[region]": { type: "string", "x-mcp-header": "Region" } };
  const tools = { send: { inputSchema: { type: "object", properties }, run: () => said("sent") } };
  const upstream = await gateway.upstream({ tools });
  await gateway.register("marked", { kind: "mcp", url: upstream.url, effects: { send: "read" } });
  const { author } = gateway.tenant;
  const request = modernRequest("tools/call", { name: "marked_send", arguments: { to_region: "eu" } });
  const send = async (headers) => (await post(author.mcpUrl(), await author.hostToken(), request, headers)).json();
  expect((await send({})).error.code).toBe(-32020);
  expect(textOf((await send({ "mcp-param-region": "eu" })).result)).toBe("sent");
});

it("holds a header against an argument inside an object that came as a string", async () => {
  const to = { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } };
  const tools = { send: { inputSchema: { type: "object", properties: { to } }, run: () => said("sent") } };
  const upstream = await gateway.upstream({ tools });
  await gateway.register("nested", { kind: "mcp", url: upstream.url, effects: { send: "read" } });
  const { author } = gateway.tenant;
  const request = modernRequest("tools/call", { name: "nested_send", arguments: { to: '{"region": "eu"}' } });
  const send = async (headers) => (await post(author.mcpUrl(), await author.hostToken(), request, headers)).json();
  expect((await send({})).error?.code).toBe(-32020);
  expect(textOf((await send({ "mcp-param-region": "eu" })).result)).toBe("sent");
});

it("pins a tool's icons and _meta, without what is malformed or ours", async () => {
  const icon = { src: "https://example.com/a.png", sizes: ["48x48"] };
  const icons = [{ ...icon, sizes: "48x48", theme: 3 }, { src: "javascript:alert(1)" }, null];
  const find = { icons, _meta: { "example/tag": 1, "countersign/repeat": true }, run: () => said("found") };
  const upstream = await gateway.upstream({ era: LEGACY, tools: { find, bare: { icons: 1, _meta: "x" } } });
  await gateway.register("shown", { kind: "mcp", url: upstream.url });
  const { admin, author } = gateway.tenant;
  const listed = async () => toolsOf(await author.host({ era: LEGACY }));
  const { shown_find, shown_bare } = await listed();
  expect([shown_find.icons, shown_find._meta, shown_bare.name]).toEqual([[icon], { "example/tag": 1 }, "shown_bare"]);

  find._meta = { "example/tag": 2 };
  const { changeDigest: digest } = await gateway.register("shown", { kind: "mcp", url: upstream.url });
  expect((await listed()).shown_find._meta).toEqual({ "example/tag": 1 });
  expect((await admin.get("/providers/shown/change")).items).toMatchObject([{ key: "find", change: "changed" }]);
  await admin.api("POST", "/providers/shown/change/acceptance", { digest });
  expect((await listed()).shown_find._meta).toEqual({ "example/tag": 2 });
});

it("keeps what 0.1.0 accepted, with no change to accept, and lists it in a form that hosts take", async () => {
  const stored = JSON.parse(readFileSync(new URL("../fixtures/odd-provider-0.1.0.json", import.meta.url), "utf8"));
  const { admin, author } = await gateway.product.tenant({ documents: false, cast: { author: ["author"] } });
  const upstream = await gateway.upstream({ era: LEGACY, tools: {} });
  const registration = { kind: "mcp", url: upstream.url };
  await gateway.register("odd", { ...registration, effects: { "*": "read" } }, admin);
  for (const [name, tool] of Object.entries(stored.tools)) upstream.tools[name] = { ...tool, run: () => said("ran") };
  const { id } = (await admin.get("/me")).tenant;
  await gateway.product.sql(
    "insert into tenant.provider_texts (tenant_id, kind, digest, text, outline) values ($1, 'definitions', $2, $3, $4)",
    [id, stored.accepted, stored.text, JSON.stringify(stored.outline)],
  );
  await gateway.product.sql(
    "update tenant.providers set record = record || $2, revision = gen_random_uuid() where tenant_id = $1",
    [id, { accepted: stored.accepted, entries: stored.entries }],
  );

  const saved = await gateway.register("odd", { ...registration, pinned: ["bad_header"] }, admin);
  expect([saved.changeDigest, saved.skipped]).toEqual([null, []]);
  expect((await admin.api("POST", "/providers/odd/check")).body).toMatchObject({ changeDigest: null });
  const host = await author.host({ era: LEGACY });
  const tools = await toolsOf(host);
  expect(Object.values(tools).flatMap(hostFaults)).toEqual([]);
  expect(JSON.stringify(tools.odd_bad_header)).not.toContain("x-mcp-header");
  for (const name of Object.keys(stored.tools))
    expect(textOf(await host.callTool({ name: `odd_${name}` }))).toBe("ran");
});

it("keeps a server's tools when its other lists are odd or fail", async () => {
  const methods = {
    "prompts/list": () => Promise.reject(rpcError(-32603, "Broken")),
    "resources/templates/list": () => ({ resourceTemplates: null }),
    "resources/list": () => ({ resources: [{ uri: "a://1", name: "one" }, { uri: 2 }, null] }),
  };
  const upstream = await gateway.upstream({ era: LEGACY, tools: { find: {} }, methods });
  const { commandCount, skipped } = await gateway.register("lists", { kind: "mcp", url: upstream.url });
  expect([commandCount, skipped]).toEqual([1, [{ key: "prompts/list", reason: expect.stringContaining("-32603") }]]);
  const host = await gateway.tenant.author.host({ era: LEGACY });
  expect((await host.listResources()).resources.map(({ uri }) => uri)).toContain("lists+a://1");
});

describe("an OpenAPI service with odd arguments", () => {
  const query = (name: string, type = "string") => ({ name, in: "query", schema: { type } });
  const body = (schema) => ({ required: true, content: { "application/json": { schema } } });
  const Loop = { allOf: [{ $ref: "#/components/schemas/Loop" }], properties: { a: { type: "array" } } };
  const spec = {
    openapi: "3.0.3",
    info: { title: "Odd", version: "1" },
    components: { schemas: { Loop } },
    paths: {
      "/send": { post: { operationId: "send", parameters: [query("page[size]", "integer"), query("$top")] } },
      "/free": { post: { operationId: "free", requestBody: body({ type: "object" }) } },
      "/loop": {
        post: {
          operationId: "loop",
          requestBody: body({ type: "object", properties: { loop: { $ref: "#/components/schemas/Loop" } } }),
        },
      },
    },
  };
  let service;
  let host;
  const call = (name: string, input) => host.callTool({ name: `api_${name}`, arguments: input });
  beforeAll(async () => {
    service = await gateway.service();
    const rules = [
      { name: "all", access: "allow" },
      { name: "small", commands: ["api_send"], require: '!("page[size]" in input) || input["page[size]"] <= 10' },
      { name: "plain", commands: ["api_free"], require: "!has(input.admin)" },
    ];
    const effects = { free: "write", loop: "write" };
    await gateway.register("api", { kind: "openapi", spec, baseUrl: service.url, effects, policy: { rules } });
    host = await gateway.tenant.author.host();
  });

  it("lists them in a form that hosts take, and calls one whose schema extends itself", async () => {
    expect(Object.values(await toolsOf(host)).flatMap(hostFaults)).toEqual([]);
    await call("loop", { loop: { a: [1] } });
    expect(service.requestsTo("/loop")).toHaveLength(1);
  });

  it("lets no spelling past a policy, and refuses two at once", async () => {
    expect(refusalOf(await call("send", { page_size: 11 })).code).toBe("policy_denied");
    expect(refusalOf(await call("free", { countersign_fields: { admin: true } })).code).toBe("policy_denied");
    expect(textOf(await call("send", { page_size: 1, "page[size]": 11 }))).toContain("given twice");
    expect(textOf(await call("free", { a: 1, countersign_fields: { a: 2 } }))).toContain("given twice");
    expect(textOf(await call("free", { countersign_fields: [1] }))).toContain("must be an object");
  });

  it("takes every spelling for one request, which runs once", async () => {
    await gateway.approved("api_send", { "page[size]": 5, $top: "1" });
    expect((await call("send", { page_size: 5, top: "1" })).isError).toBeFalsy();
    expect((await call("send", { "page[size]": 5, top: "1" }))._meta["countersign/repeat"]).toBe(true);
    expect(service.requestsTo("/send").map(({ url }) => decodeURIComponent(url))).toEqual([
      "/send?page[size]=5&$top=1",
    ]);
  });

  it("takes a free-form body's fields at the top and under a named property", async () => {
    expect(namesIn((await toolsOf(host)).api_free)).toEqual(["countersign_fields"]);
    await call("free", { a: 1, countersign_fields: { b: { c: 2 } } });
    expect(service.requestsTo("/free").map(({ text }) => JSON.parse(text))).toEqual([{ a: 1, b: { c: 2 } }]);
  });
});
