import type { FastifyReply, FastifyRequest } from "fastify";

const MCP_METHODS = new Set([
  "initialize",
  "ping",
  "server/discover",
  "subscriptions/listen",
  "completion/complete",
  "logging/setLevel",
  "tools/list",
  "tools/call",
  "prompts/list",
  "prompts/get",
  "resources/list",
  "resources/templates/list",
  "resources/read",
  "resources/subscribe",
  "resources/unsubscribe",
  "notifications/initialized",
  "notifications/cancelled",
]);

/** nginx's status for a client that left before any answer. */
const CLIENT_LEFT = 499;

export type McpMessage = { method?: unknown; params?: { _meta?: { traceparent?: unknown } | null } | null } | null;

/** The route's pattern. The URL is never used, because it names tenants and can hold an invitation's secret. */
export const routeOf = (request: FastifyRequest): string => request.routeOptions.url ?? "unmatched";

export const statusOf = ({ raw }: FastifyReply): number => (raw.headersSent ? raw.statusCode : CLIENT_LEFT);

/** The JSON-RPC messages of a request to the MCP endpoint, not yet checked. A body is read only after sign-in. */
export function mcpMessagesOf({ body }: FastifyRequest, route: string): McpMessage[] {
  if (body === undefined || !route.endsWith("/mcp")) return [];
  return Array.isArray(body) ? body : [body as McpMessage];
}

/** The message's method if it is a known one, and otherwise "other", so that labels stay bounded. */
export function mcpMethodOf(message: McpMessage): string {
  const method = message?.method;
  return typeof method === "string" && MCP_METHODS.has(method) ? method : "other";
}
