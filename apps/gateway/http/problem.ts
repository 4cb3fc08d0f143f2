import { STATUS_CODES } from "node:http";
import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { UpstreamError } from "#catalog";
import { type FieldFault, MAX_DOCUMENT_BYTES, OUTAGE_RETRY_SECONDS, REFUSAL_STATUS, Refusal } from "#core";
import { isUnavailable } from "#db";

export interface Problem {
  status: number;
  code: string;
  detail: string;
  details?: Record<string, unknown>;
}

function faultNamedBy({ code, message, details }: Refusal): { faults: FieldFault[] } | undefined {
  if (typeof details.field === "string" && typeof details.forPeople === "string")
    return { faults: [{ field: details.field, message: details.forPeople }] };
  const [, field, rest] = /^([a-z][\w.]*): (.+)$/s.exec(String(details.forPeople ?? message)) ?? [];
  return code === "invalid_input" && field && rest ? { faults: [{ field, message: rest }] } : undefined;
}

function classify(error: unknown, request: FastifyRequest): Problem {
  if (error instanceof Refusal) {
    const details = { ...faultNamedBy(error), ...error.details };
    return { status: REFUSAL_STATUS[error.code], code: error.code, detail: error.message, details };
  }
  if (error instanceof UpstreamError) {
    const said =
      "error" in error.answer
        ? `answered with an error: ${error.answer.error.message}`
        : "asked for input that only a host can give.";
    return { status: 502, code: "upstream_failed", detail: `The service ${said}`, details: { result: error.answer } };
  }
  const { statusCode: status = 500, message } = error as FastifyError;
  if (status === 413) {
    const limit = request.routeOptions.bodyLimit;
    const size = limit >= 2 ** 20 ? `${limit / 2 ** 20} MiB` : `${limit / 2 ** 10} KiB`;
    return {
      status,
      code: "too_large",
      detail: `The body is larger than the limit of ${size}.`,
      details: { forPeople: `It is larger than the limit of ${size}.` },
    };
  }
  if (status === 415) return { status, code: "invalid_input", detail: "This route does not take that Content-Type." };
  if (status < 500) return { status, code: "invalid_input", detail: message };
  request.log.error({ err: error }, "a request failed");
  if (isUnavailable(error)) {
    return {
      status: 503,
      code: "unavailable",
      detail: "The database cannot be reached, or takes no writes. Try again.",
      details: { retryAfter: OUTAGE_RETRY_SECONDS },
    };
  }
  return {
    status: 500,
    code: "internal",
    detail: `Something went wrong. Give your operator the request id ${request.id}.`,
  };
}

/** The one mapping from errors to HTTP. It sets the status and headers; each surface chooses the body's form. */
export function toProblem(error: unknown, request: FastifyRequest, reply: FastifyReply): Problem {
  const problem = classify(error, request);
  reply.code(problem.status);
  if (problem.details?.retryAfter) reply.header("retry-after", String(problem.details.retryAfter));
  // Closing on a client that is still sending resets the connection before it reads the 413. So a body that is not far
  // over the limit may finish.
  if (problem.status === 413 && Number(request.headers["content-length"]) <= 4 * MAX_DOCUMENT_BYTES) {
    reply.removeHeader("connection");
  }
  return problem;
}

/** RFC 9457. */
export function sendProblem(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const { status, code, detail, details } = toProblem(error, request, reply);
  const problem = { ...details, type: "about:blank", title: STATUS_CODES[status], status, code, detail };
  reply.type("application/problem+json").send(JSON.stringify(problem));
}
