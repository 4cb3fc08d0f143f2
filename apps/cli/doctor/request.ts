import { VERSION } from "#core";

const REVISION = "2026-07-28";

export const HOST_NAME = "countersign doctor";

/** One MCP request as a host sends it. The SDK's client would hide the statuses and headers that are examined. */
export function mcpRequest(method: string, headers: Record<string, string> = {}, params: object = {}): RequestInit {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientInfo": { name: HOST_NAME, version: VERSION },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": REVISION,
      "mcp-method": method,
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }),
  };
}
