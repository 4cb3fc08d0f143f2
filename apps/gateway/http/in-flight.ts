import type { FastifyInstance, FastifyRequest } from "fastify";
import { type InFlight, LARGE_BYTES, MAX_JSON_BODY_BYTES, Refusal, whenClosed } from "#core";

declare module "fastify" {
  interface FastifyContextConfig {
    /** Its answer may be large, and cannot be refused once it is known. So it waits while the tenant is over its share. */
    callsServices?: boolean;
  }
}

/** A body of unknown length counts as the largest allowed, on the routes that take more than the usual limit. */
function bodyBytes({ headers, routeOptions: { bodyLimit } }: FastifyRequest): number {
  if (headers["transfer-encoding"]) return bodyLimit > MAX_JSON_BODY_BYTES ? bodyLimit : 0;
  const declared = Number(headers["content-length"] ?? 0);
  // One over the limit is refused unread.
  return declared <= bodyLimit ? declared : 0;
}

/** Counts large bodies and answers as in flight, for routes behind the guard. An answer that streams counts itself. */
export function countLargeMessages(app: FastifyInstance, inFlight: InFlight): void {
  app.addHook("preParsing", (request, reply, body, done) => {
    const { tenantId } = request.principal;
    const bytes = bodyBytes(request);
    const isLarge = bytes >= LARGE_BYTES;
    if (!isLarge && !(request.routeOptions.config.callsServices && inFlight.isOverdrawn(tenantId)))
      return done(null, body);
    inFlight.hold(tenantId, isLarge ? bytes : 0, whenClosed(reply.raw)).then(() => done(null, body), done);
  });
  app.addHook("onSend", ({ principal, method }, reply, answer, done) => {
    const bytes = typeof answer === "string" || Buffer.isBuffer(answer) ? answer.length : 0;
    if (bytes < LARGE_BYTES || !principal) return done(null, answer);
    if (method === "GET" && inFlight.isOverdrawn(principal.tenantId)) {
      const why = "Your organisation has too many large answers that have not been read yet. Try again in a moment.";
      return done(new Refusal("rate_limited", why, { retryAfter: 1 }));
    }
    inFlight.count(principal.tenantId, bytes, whenClosed(reply.raw));
    done(null, answer);
  });
}
