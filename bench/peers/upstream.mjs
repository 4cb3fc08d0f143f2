// The server behind every proxy: tools that echo, and as little work as MCP allows. With no PORT it speaks on stdio.
import { createServer } from "node:http";
import { createInterface } from "node:readline";

const { PORT, REVISION, TOOLS = "echo" } = process.env;
const modern = REVISION === "2026-07-28";
const serverInfo = { name: "upstream", version: "1" };
const capabilities = { tools: {} };
const inputSchema = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
const tools = TOOLS.split(",").map((name) => ({ name, description: "Gives its text back.", inputSchema }));
const cached = modern && { ttlMs: 0, cacheScope: "private" };

const RESULTS = {
  ...(modern
    ? { "server/discover": () => ({ supportedVersions: [REVISION], capabilities, ...cached }) }
    : { initialize: () => ({ protocolVersion: REVISION, capabilities, serverInfo }) }),
  "tools/list": () => ({ tools, ...cached }),
  "tools/call": (params) => ({ content: [{ type: "text", text: params.arguments.text }] }),
};

function answer(text) {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return undefined;
  const result = RESULTS[method]?.(params);
  const outcome = result
    ? { result: { ...result, ...(modern && { resultType: "complete" }) } }
    : { error: { code: -32601, message: "Method not found" } };
  return JSON.stringify({ jsonrpc: "2.0", id, ...outcome });
}

if (PORT) {
  createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      const body = answer(Buffer.concat(chunks));
      response.statusCode = body ? 200 : 202;
      response.setHeader("content-type", "application/json").end(body);
    });
  }).listen(Number(PORT), "127.0.0.1");
} else {
  createInterface(process.stdin).on("line", (line) => {
    const body = answer(line);
    if (body) process.stdout.write(`${body}\n`);
  });
}
