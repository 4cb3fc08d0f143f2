// The 1.x SDK's McpServer at its quickest: one is kept for each session, and it answers in JSON, from memory, to anyone.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const { PORT, URI, TEXT } = process.env;
const sessions = new Map();

async function newSession() {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    enableJsonResponse: true,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  const server = new McpServer({ name: "peer", version: "1" });
  server.registerResource("document", URI, { mimeType: "text/markdown" }, async () => ({
    contents: [{ uri: URI, mimeType: "text/markdown", text: TEXT }],
  }));
  await server.connect(transport);
  return transport;
}

createServer(async (request, response) => {
  const transport = sessions.get(request.headers["mcp-session-id"]) ?? (await newSession());
  await transport.handleRequest(request, response, await json(request));
}).listen(Number(PORT), "127.0.0.1");
