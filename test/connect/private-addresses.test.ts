import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { toolInputDigest } from "#core";
import { freePort } from "../support/product/ports.ts";
import { startStandInGateway } from "../support/product/stand-in-gateway.ts";

const ANN = randomUUID();
const KEY = "key-0f-the-file";
const seen = [];
const service = createServer(async (request, response) => {
  const { url, headers } = request;
  const body = await text(request);
  seen.push({ url, headers, body });
  if (headers["x-status"]) response.writeHead(Number(headers["x-status"])).end(headers["x-body"]);
  else if (url === "/mcp") {
    const { id, method } = JSON.parse(body);
    const result = method === "tools/list" ? { tools: [{ name: "read" }, { name: "write" }] } : { key: KEY };
    const event = `data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`;
    response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": "theirs" });
    response.write(event.slice(0, -12), () => response.end(event.slice(-12)));
  } else if (url.startsWith("/api/moved")) response.writeHead(307, { location: headers["x-to"] }).end();
  else if (url.startsWith("/api/broken")) request.socket.destroy();
  else response.end(`{"key":"${KEY}","id":9007199254740993}`);
});
let gateway;
const get = (path, headers = {}) => gateway.open({ server: "erp", method: "GET", path, headers }).done;

beforeAll(async () => {
  await once(service.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${service.address().port}`;
  const headers = { "X-Api-Key": KEY };
  gateway = await startStandInGateway();
  const mcpServers = {
    wiki: { url: `${origin}/mcp`, headers, approvedOnly: ["write"] },
    erp: { url: `${origin}/api?company=1`, headers, openapi: `${origin}/spec.json` },
    down: { url: `http://127.0.0.1:${await freePort()}/mcp` },
  };
  await gateway.connect({ mcpServers });
});
afterAll(async () => {
  await gateway.stop();
  service.close();
});

it("carries a private MCP server's session, and gates its tools", async () => {
  const client = await gateway.client("wiki", ANN).initialized();
  expect(client.headers["mcp-session-id"]).toBe(`${gateway.hello.instance}.theirs`);
  expect((await client.call("read")).messages()[0].result).toEqual({ key: "[secret]" });
  expect(seen.at(-1).headers).toMatchObject({ "mcp-session-id": "theirs", "x-api-key": KEY });
  expect((await client.call("write")).reason).toContain("has no approval");
  const jwt = await gateway.sign({ server: "wiki", sub: ANN, tool: "write", input: toolInputDigest({}) });
  expect((await client.call("write", {}, {}, { "countersign-approval": jwt })).status).toBe(200);
  expect(seen.filter(({ body }) => body.includes('"write"'))).toHaveLength(1);
  expect((await client.open({ method: "GET", path: "/other" }).done).reason).toContain("speaks MCP");
});

it.each([
  [401, "", 200],
  [404, "No such session", 200],
  [404, '{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"No such page"}}', undefined],
  [500, "", undefined],
])("keeps an approval only if the server turned the call away unread: %i %s", async (status, body, then) => {
  const client = await gateway.client("wiki", ANN).initialized();
  const jwt = await gateway.sign({ server: "wiki", sub: ANN, tool: "write", input: toolInputDigest({}) });
  const call = (headers = {}) => client.call("write", {}, {}, { "countersign-approval": jwt, ...headers });
  expect((await call({ "x-status": `${status}`, "x-body": body })).status).toBe(status);
  expect((await call()).status).toBe(then);
});

it("keeps the file's headers and query, and blanks its secrets", async () => {
  const answer = await get("/orders?page=2", {
    "X-API-KEY": "a",
    x_api_key: "b",
    "x-original-url": "/",
    accept: "a/b",
  });
  expect(String(answer.bytes)).toBe('{"key":"[secret]","id":9007199254740993}');
  const { url, headers } = seen.at(-1);
  expect([url, headers["x-api-key"], headers.accept]).toEqual(["/api/orders?company=1&page=2", KEY, "a/b"]);
  expect(Object.keys(headers).filter((name) => name.startsWith("x"))).toEqual(["x-api-key"]);
  expect((await get("/orders?%43ompany=2")).reason).toContain("file sets");
  await gateway.open({ server: "erp", method: "GET", path: "/ignored", spec: true }).done;
  expect(seen.at(-1).url).toBe("/spec.json");
});

it.each(["/../x", "/%2e%2E/x", "/a/..%2f..%2fx", "/%252e%252e/x", "/..;/x", "/..\\x", "/.\t./x", "-other/x", "/.."])(
  "refuses the path %j",
  async (path) => {
    expect((await get(path)).reason).toContain("leads out");
  },
);

it("follows no redirect, and names only those below the file's address", async () => {
  const before = seen.length;
  const inside = await get("/moved", { "x-to": "/api/new?company=1&a=b" });
  expect(inside.headers.location).toBe("connector://office/erp/new?a=b");
  expect((await get("/moved", { "x-to": "/api-admin" })).headers.location).toBeUndefined();
  expect(seen.length).toBe(before + 2);
});

it("tells a request that was not sent from one that was cut", async () => {
  expect((await gateway.client("down", ANN).call("read")).reason).toMatch(/cannot reach the server.*ECONNREFUSED/);
  expect((await gateway.open({ server: "erp", path: "/broken", text: "{}" }).done).cut).toBe(true);
  expect(gateway.received).not.toMatch(new RegExp(`${KEY}|127\\.0\\.0\\.1`));
});
