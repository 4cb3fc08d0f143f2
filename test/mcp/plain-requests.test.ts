import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { plainRequest } from "../../packages/mcp/plain.ts";
import { LEGACY, MODERN, modernRequest, post } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { rpcError, said } from "../support/upstreams/mcp-upstream.ts";

// Reads and calls skip the SDK unless something is unusual. A parameter that nobody knows is enough to be that.
const UNUSUAL = { unknown: 1 };
const URI = "compliance://documents/risk-register";

const gateway = useGateway();
let upstream;

beforeAll(async () => {
  await gateway.tenant.admin.upload("risk-register", 'A "risk"\n\u2028é');
  const results = {
    text: () => said("text"),
    structured: () => ({ ...said("{}"), structuredContent: { a: 1 } }),
    list: () => ({ content: [], structuredContent: [1] }),
    failed: () => ({ ...said("no"), isError: true }),
    image: () => ({ content: [{ type: "image", data: "AA==", mimeType: "image/png" }] }),
    error: () => Promise.reject(rpcError(-32002, "No")),
  };
  const tools = Object.fromEntries(Object.entries(results).map(([name, run]) => [name, { run }]));
  upstream = await gateway.upstream({ tools, resources: { "file:///a": { text: "a" } } });
  await gateway.register("up", { kind: "mcp", url: upstream.url, namespace: "", effects: { "*": "read" } });
});

function requestOf(era: string, method: string, params) {
  const { headers, body } = modernRequest(method, params);
  if (era === MODERN) return { headers, message: JSON.parse(body) };
  const legacy = { "content-type": "application/json", "mcp-protocol-version": LEGACY };
  return { headers: legacy, message: { jsonrpc: "2.0", id: 1, method, params } };
}

async function answerTo({ headers, message }) {
  const { author } = gateway.tenant;
  const response = await post(author.mcpUrl(), await author.hostToken(), { headers, body: JSON.stringify(message) });
  return [response.status, response.headers.get("content-type"), JSON.parse((await response.text()) || "null")];
}

const throughSdk = ({ headers, message }) =>
  answerTo({ headers, message: { ...message, params: { ...message.params, ...UNUSUAL } } });

describe.each([MODERN, LEGACY])("in %s, skipping the SDK", (era) => {
  it.each([
    ...[URI, `${URI}?part=1`, "compliance://documents/none", "file:///a"].map((uri) => ["resources/read", { uri }]),
    ...["text", "structured", "list", "failed", "image", "error", "none"].map((name) => ["tools/call", { name }]),
    ["tools/call", { name: "read_resource", arguments: { uri: "none" } }],
    ["tools/call", { name: "find_resources", arguments: { query: "nothing like it" } }],
  ])("changes nothing in the answer to %s %j", async (method, params) => {
    const request = requestOf(era, method, params);
    expect(plainRequest(request.headers, request.message)).toBeDefined();
    expect(plainRequest(request.headers, { ...request.message, params: { ...params, ...UNUSUAL } })).toBeUndefined();
    const unfenced = (answer) => JSON.parse(JSON.stringify(answer).replace(/data-\w+/g, "data"));
    expect(unfenced(await answerTo(request))).toEqual(unfenced(await throughSdk(request)));
  });

  it("runs a call once, when its result is left to the SDK", async () => {
    const before = upstream.received.length;
    await answerTo(requestOf(era, "tools/call", { name: "image" }));
    expect(upstream.received.slice(before).filter(({ method }) => method === "tools/call")).toHaveLength(1);
  });

  it("takes no request that the SDK would refuse", async () => {
    const odd = fc.constantFrom(
      undefined,
      null,
      1.5,
      "x",
      "2025-03-26",
      MODERN,
      [],
      {},
      { name: 1 },
      "=?base64?eA==?=",
    );
    const reserved = ["protocolVersion", "clientInfo", "clientCapabilities", "logLevel", "related-task"];
    const places = fc.constantFrom(
      ...["jsonrpc", "id", "result"].map((key) => ["message", key]),
      ...["arguments", "_meta", "task", "requestState"].map((key) => ["message", "params", key]),
      ...["progressToken", "traceparent", ...reserved.map((key) => `io.modelcontextprotocol/${key}`)].map((key) => [
        ...["message", "params", "_meta"],
        key,
      ]),
      ...["mcp-protocol-version", "mcp-method", "mcp-name"].map((key) => ["headers", key]),
    );
    const property = fc.asyncProperty(places, odd, async (path, value) => {
      const request = requestOf(era, "tools/call", { name: "text", _meta: {} });
      const holder = path.slice(0, -1).reduce((inner, key) => inner[key], request);
      if (value === undefined) delete holder[path.at(-1)];
      else holder[path.at(-1)] = path[0] === "headers" ? String(value) : value;
      expect(await answerTo(request)).toEqual(await throughSdk(request));
    });
    await fc.assert(property, { seed: 8, numRuns: 150 });
  });
});
