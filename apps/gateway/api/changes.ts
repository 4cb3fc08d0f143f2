import type { FastifyReply, FastifyRequest } from "fastify";
import { isEditable, requirePreconditions } from "#admin";
import { Bytes, type ChangeRoute, OPERATIONS, type Operation, type Route, type RouteRequest } from "#api";
import { JSON_PIECE_CHARS, type Principal } from "#core";
import { type CallOptions, type Outcome, outputOf } from "#invoke";
import { requireKit } from "#kits";
import { encodeInPieces, isWithin } from "#threads";
import type { Services } from "../services.ts";

/** Routes whose command gives only the provider's name, but which answer with the whole provider. */
const ANSWERED_WITH_PROVIDER: ChangeRoute[] = [
  "PATCH /providers/:name",
  "PUT /providers/:name/policy",
  "POST /providers/:name/change/acceptance",
];

function run({ invoker }: Services, route: ChangeRoute, by: Principal, request: RouteRequest<Route>): Promise<Outcome> {
  const { command = "", bodyField, query: takesQuery, body: takesBody }: Operation = OPERATIONS[route];
  const { params, query, body } = request as unknown as Record<"params" | "query" | "body", Record<string, string>>;
  if (route === "POST /commands/:name") return invoker.invoke(by, params.name as string, body);
  if (route === "POST /approvals/:id/run") return invoker.runApproved(by, params.id as string);
  const fields = bodyField ? { [bodyField]: body } : takesBody && takesBody !== Bytes && body;
  const options: CallOptions = { route: request };
  if (isEditable(route))
    options.precondition = (tx) => requirePreconditions(tx, by, { route, params, headers: request.headers });
  return invoker.invoke(by, command, { ...fields, ...(takesQuery && query), ...params }, options);
}

/** Headers that carry what the body cannot: a repeat's body is the stored result, and a removal's is empty. */
function headersOf(route: ChangeRoute, { command, output, repeat }: Outcome): Record<string, string> {
  return {
    ...(repeat && {
      "countersign-repeat": "true",
      "countersign-ran-at": repeat.ranAt.toISOString(),
      "countersign-approval": repeat.approvalId,
    }),
    // RFC 9110 §5.5: a field's value is ASCII.
    ...(!command.provider &&
      typeof output.warning === "string" && { "countersign-warning": output.warning.replace(/[^ -~]/g, "?") }),
    ...(route === "PUT /documents/:slug" && { etag: `"${output.sha256}"` }),
  };
}

/** The one handler of every route that changes something. */
export function changeHandler(
  services: Services,
  route: ChangeRoute,
): (request: FastifyRequest, reply: FastifyReply) => Promise<unknown> {
  const { output, status = 200, kit }: Operation = OPERATIONS[route];
  return async ({ principal: by, params, query, body, headers }, reply) => {
    // Checked here so the refusal says that the kit is off. `invoke` could only say that there is no such command.
    if (kit) await services.ledger.read(by.tenantId, (tx) => requireKit(tx, kit));
    const outcome = await run(services, route, by, { params, query, body, headers } as RouteRequest<Route>);
    reply.headers(headersOf(route, outcome));
    const answer = ANSWERED_WITH_PROVIDER.includes(route)
      ? await services.providers.view(by, String(outcome.output.name))
      : outputOf(outcome);
    // A service's answer is any JSON, so there is nothing for the route's schema to check.
    if (outcome.command.provider && !isWithin(answer, JSON_PIECE_CHARS))
      return reply
        .code(status)
        .type("application/json; charset=utf-8")
        .send(await encodeInPieces(by.tenantId, answer));
    return output === null ? reply.code(204).send() : reply.code(status).send(answer);
  };
}
