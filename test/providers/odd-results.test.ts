import { beforeAll, expect, it } from "vitest";
import { LEGACY, MODERN, textOf } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const OK = { type: "text", text: "ok" };
const VIDEO = { type: "video", about: "salary 5" };
/** What a server answers, and the text that a host then gets. */
const ODD = {
  unknown_block: [{ content: [OK, VIDEO] }, `ok\nThe server sent content that is not MCP: ${JSON.stringify(VIDEO)}`],
  null_block: [{ content: [null, OK] }, "ok"],
  null_text: [{ content: [{ type: "text", text: null }] }, ""],
  object_as_text: [{ content: [{ type: "text", text: { a: 1 } }] }, '{"a":1}'],
  bad_hints: [{ content: [{ ...OK, annotations: { lastModified: "2026-01-01 10:00", priority: 5 } }] }, "ok"],
  no_list: [{ content: "ok" }, "ok"],
  list_as_meta: [{ ...said("ok"), _meta: [] }, "ok"],
};

beforeAll(async () => {
  const tools = Object.fromEntries(Object.keys(ODD).map((name) => [name, {}]));
  const upstream = await gateway.upstream({ era: LEGACY, tools });
  await gateway.register("odd", { kind: "mcp", url: upstream.url, effects: { "*": "write" } });
  // The SDK's server would refuse to send these.
  upstream.intercept = (_request, response, body) =>
    body?.method === "tools/call" &&
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id: body.id, result: ODD[body.params.name][0] }));
});

it.each([LEGACY, MODERN])("gives a %s host the result of a write, though a part of it is malformed", async (era) => {
  const host = await gateway.tenant.author.host({ era });
  for (const [name, [, text]] of Object.entries(ODD))
    expect(textOf(await host.callTool({ name: `odd_${name}` })), name).toBe(text);
});

it("withholds a malformed block under a rule about fields", async () => {
  const rules = [{ name: "all", access: "allow", hideFields: ["salary"] }];
  expect((await gateway.tenant.admin.api("PUT", "/providers/odd/policy", { rules })).status).toBe(200);
  const host = await gateway.tenant.author.host();
  expect(textOf(await host.callTool({ name: "odd_unknown_block" }))).not.toContain("salary");
});
