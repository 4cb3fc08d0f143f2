import type { FastifyInstance, FastifyReply, FastifyRequest, RouteOptions, RouteShorthandOptions } from "fastify";
import { z } from "zod";
import { entityTagOf, isEditable } from "#admin";
import { Bytes, type ChangeRoute, type Method, OPERATIONS, type Operation, type ReadRoute, type Route } from "#api";
import { requirePermission } from "#core";
import { requireKit } from "#kits";
import { callerGone } from "../http/caller.ts";
import type { Services } from "../services.ts";
import { changeHandler } from "./changes.ts";
import { idempotencyHooks } from "./idempotency.ts";
import { readsOf } from "./reads/index.ts";
import type { ReadRequest, Reads } from "./reads/request.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** The command that the route runs, if it runs one. */
    command?: string | undefined;
  }
}

const SPECIAL: Partial<Record<Route, RouteShorthandOptions>> = {
  // Fastify would answer HEAD by making the whole zip and dropping it.
  "GET /approvals/:id/bundle": { exposeHeadRoute: false },
  "GET /filings/:id/bundle": { exposeHeadRoute: false },
  "POST /commands/:name": { config: { callsServices: true } },
  // OpenAPI descriptions hold bounds such as 2^63 - 1. Rounding those is harmless, because they are never sent.
  "PUT /providers/:name": { config: { inexactNumbers: ([field]) => (field === "spec" ? "round" : "refuse") } },
};

type Handler = (request: FastifyRequest, reply: FastifyReply) => Promise<unknown>;

/** Checks the permission, runs the read in the caller's tenant, and notes it in the access log. */
function readHandler({ ledger, accessLog }: Services, route: ReadRoute, read: Reads[ReadRoute]): Handler {
  const { needs = "read", kit, output }: Operation = OPERATIONS[route];
  // A dry run is recorded by `invoke`, under its command's name.
  if (route === "POST /commands/:name/dry-run")
    return ({ principal: by, params, body }) => read({ by, params, body } as never);
  return ({ principal, url, params, query, body, headers }, reply) =>
    accessLog.around(principal, "read", url.split("?")[0] ?? url, async ({ within: by }) => {
      requirePermission(by, needs, "read this");
      const signal = callerGone(reply);
      const inTenant: ReadRequest<ReadRoute>["read"] = (work) =>
        ledger.read(by.tenantId, (tx) => (kit ? requireKit(tx, kit).then(() => work(tx)) : work(tx)), signal);
      // The tag is read first. If a save comes between the two reads, the tag is the older, and If-Match refuses it.
      const request = { route, params: params as object, headers };
      const etag = isEditable(route) && (await inTenant((tx) => entityTagOf(tx, by, request)));
      const answer = await read({ by, params, query, body, headers, reply, signal, read: inTenant } as never);
      if (etag) reply.header("etag", etag);
      if (output && "file" in output && !reply.hasHeader("content-type")) reply.type(output.file);
      return answer;
    });
}

function routeOf(services: Services, route: Route, handler: Handler): RouteOptions {
  const {
    summary,
    description,
    params,
    query,
    body,
    output,
    status = 200,
    command,
    needs = "read",
    maxBodyBytes,
  }: Operation = OPERATIONS[route];
  const [method, url] = route.split(" ") as [Method, string];
  const parts = { params, querystring: query, body: body === Bytes ? undefined : body, description };
  const response = output instanceof z.ZodType ? { [status]: output } : undefined;
  return {
    ...SPECIAL[route],
    method,
    url,
    handler,
    config: { ...SPECIAL[route]?.config, command },
    // Fastify warns of a part that is named and has no schema.
    schema: { summary, ...Object.fromEntries(Object.entries({ ...parts, response }).filter(([, part]) => part)) },
    ...(command && idempotencyHooks(services)),
    ...(maxBodyBytes && {
      bodyLimit: maxBodyBytes,
      onRequest: async ({ principal }: FastifyRequest) =>
        command ? services.invoker.requireMayRun(principal, command) : requirePermission(principal, needs, "send this"),
    }),
  };
}

/** Gives each operation of the contract its route. One that names a command runs it, and every other only reads. */
export async function registerOperations(v1: FastifyInstance, services: Services): Promise<void> {
  const reads = readsOf(services);
  for (const [route, operation] of Object.entries<Operation>(OPERATIONS) as [Route, Operation][]) {
    const handler = operation.command
      ? changeHandler(services, route as ChangeRoute)
      : readHandler(services, route as ReadRoute, reads[route as ReadRoute]);
    const options = routeOf(services, route, handler);
    if (operation.body !== Bytes) v1.route(options);
    else {
      await v1.register(async (raw) => {
        raw.removeAllContentTypeParsers();
        raw.addContentTypeParser("*", { parseAs: "buffer" }, (_request, bytes, done) => done(null, bytes));
        raw.route(options);
      });
    }
  }
}
