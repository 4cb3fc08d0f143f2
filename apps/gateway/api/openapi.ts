import { STATUS_CODES } from "node:http";
import type { FastifyDynamicSwaggerOptions } from "@fastify/swagger";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { isEditable } from "#admin";
import { Bytes, OPERATIONS, type Operation, type Route } from "#api";
import { DECIDE_SCOPE, REFUSAL_STATUS, type RefusalCode, VERSION } from "#core";
import { API_SCOPE } from "#identity";

export const API_PREFIX = "/api/v1";

const ANY_OPERATION: RefusalCode[] = [
  "invalid_input",
  "unauthenticated",
  "policy_denied",
  "tenant_suspended",
  "rate_limited",
];

function problemWith(codes: string[]): object {
  const text = { type: "string" };
  const properties = {
    type: text,
    title: text,
    status: { type: "integer" },
    code: { ...text, enum: codes },
    detail: text,
  };
  return { "application/problem+json": { schema: { type: "object", properties, required: Object.keys(properties) } } };
}

/** The answers that no schema of the route describes: a file, nothing, and each refusal. */
function otherResponses(route: Route): Record<string, object> {
  const { output, params, body, kit, command, refusals = [] }: Operation = OPERATIONS[route];
  const implied: RefusalCode[] = [
    ...(params || kit ? ["not_found" as const] : []),
    ...(body ? ["too_large" as const] : []),
    ...(command ? (["in_progress", "outcome_unknown", "conflict"] as const) : []),
    ...(command && isEditable(route) ? ["precondition_failed" as const] : []),
  ];
  const responses: Record<string, object> = {
    ...(output === null && { 204: { description: "Done" } }),
    ...(output && "file" in output && { 200: { description: "The file", content: { [output.file]: {} } } }),
    500: { description: "A fault of the server's", content: problemWith(["internal"]) },
    503: { description: "The database cannot serve now", content: problemWith(["unavailable"]) },
  };
  const codes = [...new Set([...ANY_OPERATION, ...implied, ...refusals])];
  for (const status of new Set(codes.map((code) => REFUSAL_STATUS[code]))) {
    const content = problemWith(codes.filter((code) => REFUSAL_STATUS[code] === status));
    responses[status] = { description: STATUS_CODES[status], content };
  }
  return responses;
}

const header = (name: string, description: string): object => ({
  in: "header",
  name,
  description,
  schema: { type: "string" },
});

function changeHeaders(route: Route): object[] {
  const conditions = [
    header("If-Match", "The ETag that you read. If it has changed since, nothing is stored."),
    header("If-None-Match", "With *, nothing is stored if it exists already."),
  ];
  const key = header("Idempotency-Key", "A random value. Sent again with it, the request gets its first answer.");
  return isEditable(route) ? [...conditions, key] : [key];
}

type Paths = Record<string, Record<string, { responses: object; requestBody?: object; parameters?: object[] }>>;

function complete(paths: Paths): void {
  for (const [route, operation] of Object.entries<Operation>(OPERATIONS) as [Route, Operation][]) {
    const [method = "", path = ""] = route.split(" ");
    const described = paths[API_PREFIX + path.replace(/:(\w+)/g, "{$1}")]?.[method.toLowerCase()];
    if (!described) throw new Error(`${route} has no route`);
    described.responses = { ...(operation.output && described.responses), ...otherResponses(route) };
    if (operation.command) described.parameters = [...(described.parameters ?? []), ...changeHeaders(route)];
    if (operation.body === Bytes) described.requestBody = { required: true, content: { "*/*": {} } };
  }
}

export function openApiOptions(origin: string): FastifyDynamicSwaggerOptions {
  const scopes = {
    [API_SCOPE]: "Use the API with the member's roles.",
    [DECIDE_SCOPE]: "Approve and reject, for ten minutes.",
  };
  const authorizationCode = { authorizationUrl: `${origin}/authorize`, tokenUrl: `${origin}/token`, scopes };
  return {
    transform: jsonSchemaTransform,
    transformObject(document) {
      if (!("openapiObject" in document)) return document.swaggerObject;
      complete(document.openapiObject.paths as Paths);
      return document.openapiObject;
    },
    openapi: {
      openapi: "3.1.0",
      info: {
        title: "Countersign",
        version: VERSION,
        description: "Errors are RFC 9457 problems with a stable `code`.",
      },
      servers: [{ url: origin }],
      components: { securitySchemes: { oauth: { type: "oauth2", flows: { authorizationCode } } } },
      security: [{ oauth: [API_SCOPE] }],
    },
  };
}
