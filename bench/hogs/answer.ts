import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { BANK } from "../../test/support/product/gateway.ts";
import { rowsOf } from "../../test/support/upstreams/heavy.ts";
import { register, tenantWithProvider } from "../providers.ts";

const CALLS = 8;

/** An MCP server with one tool. It writes bytes that are ready, so that it takes no time from the measuring. */
async function startServer(rows: Buffer): Promise<string> {
  const results = {
    initialize: {
      protocolVersion: "2025-11-25",
      capabilities: { tools: {} },
      serverInfo: { name: "rows", version: "1" },
    },
    "tools/list": { tools: [{ name: "rows", inputSchema: { type: "object" } }] },
  };
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method } = (await json(request)) as { id?: number; method: string };
    if (id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "application/json" });
    const outcome = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
    if (method !== "tools/call") return response.end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
    response.write(`{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":{"rows":`);
    response.write(rows);
    response.end("}}}");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const hog = {
  name: "eight answers of 8 MiB at once, from OpenAPI and then from MCP",
  async prepare(product) {
    const body = Buffer.from(JSON.stringify(rowsOf(8)));
    const { admin, ask } = await tenantWithProvider(product, BANK, {}, { "/people": () => ({ body }) });
    await register(admin, "mcp", { kind: "mcp", url: await startServer(body), effects: { "*": "read" } });
    return async () => {
      for (const name of ["p0_people", "mcp_rows"]) {
        const answers = await Promise.all(Array.from({ length: CALLS }, () => ask("tools/call", { name })));
        for (const { length } of answers) expect(length / body.length).toBeCloseTo(1, 1);
      }
    };
  },
};
