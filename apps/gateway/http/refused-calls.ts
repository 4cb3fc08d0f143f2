import { json } from "node:stream/consumers";
import type { FastifyError, FastifyInstance, FastifyRequest } from "fastify";
import { ANY_COMMAND } from "#api";
import { isRecord, MAX_BATCH_MESSAGES, MAX_REFUSED_BODY_BYTES, type Principal, Refusal } from "#core";
import type { AccessLog } from "#ledger";
import { callIn } from "#mcp";

/** The action and the target of a call's record. */
type Named = [action: string, target: string];

export function apiCallOf({ routeOptions, params, url }: FastifyRequest): Named {
  const { command } = routeOptions.config;
  const { name, id = "" } = params as Record<string, string>;
  if (command === ANY_COMMAND) return name === undefined ? ["run approved", id] : ["command", name];
  return command ? ["command", command] : ["read", url.split("?")[0] ?? url];
}

/** A request is refused before its body is read. The answer does not wait for this. */
async function mcpCallsOf({ method, headers, body, raw }: FastifyRequest): Promise<Named[]> {
  if (method !== "POST") return [];
  const isSmall = Number(headers["content-length"]) <= MAX_REFUSED_BODY_BYTES;
  const sent = body ?? (isSmall && !raw.readableDidRead ? await json(raw).catch(() => undefined) : undefined);
  if (sent === undefined) return [["command", String(headers["mcp-name"] ?? "(unread)")]];
  return [sent]
    .flat()
    .slice(0, MAX_BATCH_MESSAGES)
    .filter(isRecord)
    .map(callIn)
    .filter((call) => call !== undefined);
}

/** Fastify's own errors, with the codes that the caller gets for them. */
function asRefusal(error: FastifyError): unknown {
  const { statusCode = 500 } = error;
  return statusCode >= 500 ? error : new Refusal(statusCode === 413 ? "too_large" : "invalid_input", "");
}

/** Records a member's call that is refused on its way in, as by a rate limit or a route's schema. */
export function recordRefusedCalls(scope: FastifyInstance, accessLog: AccessLog, surface: "api" | "mcp"): void {
  scope.addHook("onError", (request, _reply, error, done) => {
    const { principal } = request;
    if (principal && !principal.via?.isRecorded) {
      const note = (call: Named): void => accessLog.refused(principal, ...call, asRefusal(error));
      if (surface === "api") note(apiCallOf(request));
      else void mcpCallsOf(request).then((calls) => calls.forEach(note));
    }
    done();
  });
}

/** Records a call that the protocol's own checks answered with an error, so that it reached no handler. */
export function recordIfMalformed(accessLog: AccessLog, by: Principal, message: unknown, answer: unknown): void {
  if (by.via?.isRecorded || !isRecord(message) || typeof answer !== "string") return;
  const call = callIn(message);
  // A message with a request's state goes on with a call that has its record.
  if (call && !(message.params as { requestState?: unknown } | null)?.requestState && answer.includes('"error":'))
    accessLog.refused(by, ...call, new Refusal("invalid_input", ""));
}
