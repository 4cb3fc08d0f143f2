import { isJSONRPCErrorResponse, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { UpstreamError } from "#catalog";
import { isRecord, Refusal } from "#core";
import { NotSent, OutcomeLost, SessionRefused } from "#invoke";
import { GAVE_UP } from "../driver.ts";
import { tidied } from "./messages.ts";

/** An answer to a POST that is not a success. */
export class HttpFailure extends Error {
  constructor(
    readonly status: number,
    readonly body: string,
  ) {
    super(`HTTP ${status}`);
  }
}

/** A write got a status that usually means a refused session or revision, but does not prove that nothing ran. */
export class SessionPerhapsRefused extends OutcomeLost {}

/** The server refused a revision, and named those that it takes. */
export class RevisionRefused extends SessionRefused {
  constructor(
    message: string,
    readonly supported: unknown[],
  ) {
    super(message);
  }
}

/** The request that failed. */
export interface Failed {
  id: number;
  /** The request may have an effect. */
  write: boolean;
  inSession: boolean;
  /** It carried an `Mcp-Session-Id`. */
  hadSessionId: boolean;
}

const NOT_UNDERSTOOD = new Set([400, 404, 405, 410]);

function errorIn(body: string, id: number): { code: number; message: string; data?: unknown } | undefined {
  try {
    const message = tidied(JSON.parse(body));
    return isJSONRPCErrorResponse(message) && message.id === id ? message.error : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A write is `NotSent` only when the protocol defines the answer as a refusal to process it, as HTTP does for 401. An
 * error's text proves nothing, because a tool can act and then fail with any message.
 */
function failureOfWrite({ status, body }: HttpFailure, { id, hadSessionId }: Failed): Error {
  const said = `The server answered with HTTP ${status}.`;
  const error = errorIn(body, id);
  // Streamable HTTP 2025, Session Management. An error with our request's id shows that the server did read it.
  if (status === 404 && hadSessionId && !error) return new SessionRefused(said);
  // Streamable HTTP 2026, Protocol Version Header.
  if (status === 400 && error?.code === ProtocolErrorCode.UnsupportedProtocolVersion) return new SessionRefused(said);
  if (error && status >= 400 && status < 500 && !GAVE_UP.has(status)) return new UpstreamError({ error });
  return NOT_UNDERSTOOD.has(status) ? new SessionPerhapsRefused(said) : new OutcomeLost(said);
}

/** A read or a handshake is safe to send again, so any answer that may mean a forgotten session is treated as one. */
function failureOfRead({ status, body }: HttpFailure, { id, inSession }: Failed): Error {
  const said = `The server answered with HTTP ${status}.`;
  const error = errorIn(body, id);
  const supported =
    error?.code === ProtocolErrorCode.UnsupportedProtocolVersion && isRecord(error.data) && error.data.supported;
  if (NOT_UNDERSTOOD.has(status) && Array.isArray(supported)) return new RevisionRefused(said, supported);
  const unread =
    !error ||
    error.code === ProtocolErrorCode.UnsupportedProtocolVersion ||
    (inSession &&
      error.code !== ProtocolErrorCode.MethodNotFound &&
      (status === 404 || /session|initializ/i.test(error.message)));
  if (NOT_UNDERSTOOD.has(status) && unread) return new SessionRefused(said);
  if (status === 429) return new NotSent(`${said} Try again later.`, "rate_limited");
  if (status < 400 || status >= 500 || GAVE_UP.has(status)) return new OutcomeLost(said);
  return error ? new UpstreamError({ error }) : new NotSent(said, "upstream_failed", { status });
}

/** Classifies a failed request by whether the server may have acted on it. When in doubt, it may have. */
export function failureOf(cause: unknown, failed: Failed): Error {
  if (cause instanceof Refusal) return cause;
  if (!(cause instanceof HttpFailure)) return new OutcomeLost("The server's answer was cut short, or was not MCP.");
  return (failed.write ? failureOfWrite : failureOfRead)(cause, failed);
}

/** Describes the failure of a request that Countersign made for itself, without the server's own text. */
export function describe(failure: unknown): string {
  if (failure instanceof Refusal) return failure.message;
  if (failure instanceof UpstreamError && "error" in failure.answer)
    return `The server answered with the error ${failure.answer.error.code}.`;
  return "The server does not answer as an MCP server does.";
}
