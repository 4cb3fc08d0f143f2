import type { FastifyReply, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { requireSetUpRoute } from "#admin";
import { isSetUpAccount, type Principal, Refusal } from "#core";
import { API_SCOPE, type Audience, MCP_SCOPE } from "#identity";
import { API_PREFIX } from "../api/openapi.ts";
import type { Rates } from "../limits/rates.ts";
import type { Services } from "../services.ts";
import { addressOf } from "./caller.ts";
import { typedOrigin } from "./host.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Set on routes that are registered behind the guard. */
    principal: Principal;
  }
}

/** Runs before the body is read, so that a missing token gets 401 before any other fault. */
export type Guard = (request: FastifyRequest, reply: FastifyReply, audience: Audience) => Promise<void>;

export function bearerGuard({ tokens, origin, ledger }: Services, rates: Rates): Guard {
  /** RFC 9728 §5.1. A trailing slash is kept, because the metadata must name the URL that the user typed. */
  function challenge(request: FastifyRequest, audience: Audience, hadToken: boolean): string {
    const slash = audience.kind === "mcp" && request.url.split("?")[0]?.endsWith("/") ? "/" : "";
    const path = new URL(audience.url).pathname + slash;
    const metadata = `${typedOrigin(request, origin)}/.well-known/oauth-protected-resource${path}`;
    const scope = audience.kind === "mcp" ? MCP_SCOPE : API_SCOPE;
    return `Bearer ${hadToken ? 'error="invalid_token", ' : ""}resource_metadata="${metadata}", scope="${scope}"`;
  }

  return async (request, reply, audience) => {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    try {
      if (!token) throw new Refusal("unauthenticated", "Sign in: this needs a bearer token.");
      request.principal = await tokens.authenticate(token, audience);
    } catch (error) {
      if (error instanceof Refusal) reply.header("www-authenticate", challenge(request, audience, Boolean(token)));
      throw error;
    }
    request.principal.via = { address: addressOf(request), requestId: request.id, isRecorded: false };
    const { tenantId, memberId } = request.principal;
    (request.log as Logger).setBindings({ tenantId, memberId });
    reply.header("cache-control", "no-store");
    await rates.count(request.principal);
    if (!isSetUpAccount(request.principal)) return;
    const route = `${request.method} ${request.routeOptions.url?.replace(API_PREFIX, "")}`;
    await requireSetUpRoute(ledger, request.principal, route, (request.params as { slug?: string }).slug);
  };
}
