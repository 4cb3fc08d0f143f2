import cors from "@fastify/cors";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { narrowedTo } from "#admin";
import { TOOL_SET_NAME } from "#api";
import { isLoopback, MAX_BATCH_MESSAGES, Refusal } from "#core";
import { TENANT_SLUG } from "#identity";
import { McpEndpoint } from "#mcp";
import type { Guard } from "../http/bearer.ts";
import { countLargeMessages } from "../http/in-flight.ts";
import type { InexactNumbers } from "../http/json-body.ts";
import { toProblem } from "../http/problem.ts";
import { takeResponse } from "../http/raw.ts";
import { recordIfMalformed, recordRefusedCalls } from "../http/refused-calls.ts";
import type { Limits } from "../limits/index.ts";
import type { Services } from "../services.ts";

const PARSE_ERROR = -32700;
const INVALID_PARAMS = -32602;
const SERVER_ERROR = -32000;

/**
 * An inexact number in a tool's arguments is refused in the tool's result, where the model reads it. One in a form's
 * answer is refused here, because nothing checks it later.
 */
const inexactNumbers: InexactNumbers = (path) =>
  path.includes("arguments") ? "mark" : path.includes("content") ? "refuse" : "round";

function checkOrigin({ headers }: FastifyRequest, { origin, config }: Services): void {
  const from = headers.origin;
  if (!from || from === origin || config.ALLOWED_ORIGINS.includes(from)) return;
  // A host that runs as a page on the user's own machine, such as the MCP Inspector.
  if (isLoopback(URL.parse(from)?.hostname ?? "")) return;
  throw new Refusal(
    "policy_denied",
    "Pages of this origin may not connect. An operator can add it to ALLOWED_ORIGINS.",
  );
}

export async function mcpRoutes(
  app: FastifyInstance,
  { services, guard, limits: { rates, streamCounts } }: { services: Services; guard: Guard; limits: Limits },
): Promise<void> {
  const { audiences } = services;
  const endpoint = new McpEndpoint({ ...services, streamCounts });
  app.addHook("preClose", async () => endpoint.drain());
  app.addHook("onClose", () => endpoint.close());

  recordRefusedCalls(app, services.accessLog, "mcp");
  countLargeMessages(app, services.inFlight);

  // This endpoint uses no cookies, so any origin may read its refusal. checkOrigin decides which origins get further.
  await app.register(cors, {
    methods: ["GET", "POST", "DELETE"],
    exposedHeaders: ["WWW-Authenticate", "Mcp-Session-Id", "Retry-After"],
    maxAge: 3600,
    preflight: true,
    strictPreflight: false,
  });

  app.setErrorHandler((error: Error & { code?: string }, request, reply) => {
    const { code, detail, status } = toProblem(error, request, reply);
    const invalid = error.code === "FST_ERR_CTP_INVALID_JSON_BODY" ? PARSE_ERROR : INVALID_PARAMS;
    const id = (request.body as { id?: unknown } | null | undefined)?.id;
    return {
      jsonrpc: "2.0",
      id: typeof id === "string" || typeof id === "number" ? id : null,
      error: { code: status === 400 ? invalid : SERVER_ERROR, message: detail, data: { code } },
    };
  });

  for (const url of ["/mcp", "/t/:tenant/mcp", "/t/:tenant/sets/:toolSet/mcp"]) {
    app.route<{ Params: { tenant?: string; toolSet?: string } }>({
      url,
      config: { inexactNumbers, callsServices: true },
      method: ["GET", "HEAD", "POST", "DELETE", "OPTIONS"],
      async onRequest(request, reply) {
        checkOrigin(request, services);
        const { tenant, toolSet } = request.params;
        if (tenant !== undefined && !TENANT_SLUG.test(tenant))
          throw new Refusal("not_found", "That is not an organisation's short name.");
        if (toolSet !== undefined && !TOOL_SET_NAME.test(toolSet))
          throw new Refusal("not_found", "That is not a tool set's name.");
        await guard(request, reply, audiences.mcp(tenant, toolSet));
        if (toolSet) request.principal = await narrowedTo(services.ledger, request.principal, toolSet);
      },
      async handler({ method, principal, log, headers, body }, reply) {
        if (method === "HEAD" || (method !== "POST" && endpoint.takesOnlyPost(headers))) {
          const error = { code: SERVER_ERROR, message: "Send requests with POST." };
          return reply.code(405).header("allow", "POST").send({ jsonrpc: "2.0", id: null, error });
        }
        const request = {
          principal,
          log,
          headers,
          body,
          url: audiences.mcp().url,
          response: reply.raw,
          takeResponse: () => takeResponse(reply),
        };
        if (method === "GET") return endpoint.stream(request).then(() => reply);
        if (method === "DELETE") return endpoint.endSession(request).then(() => reply.code(204).send());
        if (body === undefined) throw new Refusal("invalid_input", "The body must be a JSON-RPC message.");
        // Each message of a batch counts as a request, and the guard has counted one. An overlong batch is refused.
        if (Array.isArray(body) && body.length <= MAX_BATCH_MESSAGES)
          for (const _ of body.slice(1)) await rates.count(principal);
        const response = await endpoint.post(request);
        if (!response) return reply;
        recordIfMalformed(services.accessLog, principal, body, response.text);
        const answer = response.filled ?? response.text;
        reply.code(response.status).headers(response.headers);
        // Fastify names the charset only for a string.
        if (typeof answer !== "string") reply.type("application/json; charset=utf-8");
        return reply.send(answer);
      },
    });
  }
}
