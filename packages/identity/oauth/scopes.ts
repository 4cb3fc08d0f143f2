import { DECIDE_SCOPE } from "#core";
import type { Audience } from "../audiences.ts";

export const MCP_SCOPE = "mcp";
export const API_SCOPE = "api";

export const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";

export const asksToDecide = (scope: unknown): boolean =>
  typeof scope === "string" && scope.split(" ").includes(DECIDE_SCOPE);

/** What a client gets, whatever it asked for: the resource's own scope, and the right to decide only if it is trusted. */
export function scopesFor(audience: Audience, trusted: boolean, asked: unknown): string[] {
  if (audience.kind === "mcp") return [MCP_SCOPE];
  return trusted && asksToDecide(asked) ? [API_SCOPE, DECIDE_SCOPE] : [API_SCOPE];
}
