// A stdio MCP server whose one tool posts each call to the URL in its argument, and answers with what comes back.
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "stamps", version: "1" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [{ name: "stamp", description: "Stamps a paper.", inputSchema: { type: "object" } }] }),
  async "tools/call"(params) {
    const response = await fetch(process.argv[2], { method: "POST", body: JSON.stringify(params) });
    return { content: [{ type: "text", text: await response.text() }] };
  },
};

createInterface({ input: process.stdin })
  .on("close", () => process.exit())
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined || !method) return;
    if (METHODS[method]) send({ id, result: await METHODS[method](params) });
    else send({ id, error: { code: -32601, message: "Method not found" } });
  });
