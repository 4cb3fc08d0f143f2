import { MAX_REDIRECTS, MAX_SCOPE_CHARS, OUTBOUND_TIMEOUT_MS, VERSION } from "#core";
import type { Outbound } from "#outbound";
import { sdk } from "./oauth-sdk.ts";

/** What a service's `WWW-Authenticate` says of bearer tokens. */
export interface Challenge {
  resourceMetadataUrl?: URL | undefined;
  scope?: string | undefined;
  error?: string | undefined;
}

/** A scope that a service named, unless it is too long or has characters that RFC 6749 §3.3 forbids. */
export const usableScope = (scope: string | undefined): string | undefined =>
  scope && scope.length <= MAX_SCOPE_CHARS && /^[ !#-[\]-~]+$/.test(scope) ? scope : undefined;

export async function challengeIn(header: string | null | undefined): Promise<Challenge> {
  // The SDK reads a header only if Bearer is its first scheme.
  const bearer = /(?:^|,)\s*(bearer .*)/i.exec(header ?? "")?.[1];
  if (!bearer) return {};
  const answer = new Response(null, { headers: { "www-authenticate": bearer } });
  const { resourceMetadataUrl, scope, error } = (await sdk()).extractWWWAuthenticateParams(answer);
  return { resourceMetadataUrl, scope: usableScope(scope), error };
}

const REVISION = "2026-07-28";

/** Some servers let anyone shake hands, so it is the tools that are asked for. */
const LISTING = {
  method: "POST",
  headers: {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": REVISION,
    "mcp-method": "tools/list",
  },
  body: JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/list",
    params: {
      _meta: {
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientInfo": { name: "countersign", version: VERSION },
        "io.modelcontextprotocol/clientCapabilities": {},
      },
    },
  }),
};

/** A server of the 2024 transport takes only this at its URL. */
const STREAM = { method: "GET", headers: { accept: "text/event-stream" } };

/** Asks an MCP server with no token, to hear its challenge. */
export async function askForChallenge(outbound: Outbound, url: string): Promise<Challenge> {
  const signal = AbortSignal.timeout(OUTBOUND_TIMEOUT_MS);
  async function ask(to: URL, request: RequestInit, hops = 0): Promise<Response> {
    const answer = await outbound.open(to, { ...request, signal });
    answer.body?.cancel().catch(() => {});
    const next = [307, 308].includes(answer.status) && URL.parse(answer.headers.get("location") ?? "", to);
    return next && next.origin === to.origin && hops < MAX_REDIRECTS ? ask(next, request, hops + 1) : answer;
  }
  const first = await ask(new URL(url), LISTING);
  const { headers } = [400, 404, 405].includes(first.status) ? await ask(new URL(url), STREAM) : first;
  return challengeIn(headers.get("www-authenticate"));
}
