import { ProtocolErrorCode } from "@modelcontextprotocol/client";
import { describe, expect, it } from "vitest";
import { UpstreamError } from "#catalog";
import { NotSent, OutcomeLost, SessionRefused } from "#invoke";
import { describe as describeFailure, failureOf, HttpFailure, SessionPerhapsRefused } from "./failures.ts";

const ID = 7;
const error = (code: number, message = "No", id = ID) =>
  JSON.stringify({ jsonrpc: "2.0", id, error: { code, message } });
const OLD_VERSION = error(ProtocolErrorCode.UnsupportedProtocolVersion);
const NO_SESSION = error(-32000, "Session not found");

const failure = (write: boolean, status: number, body: string, inSession = true) =>
  failureOf(new HttpFailure(status, body), { id: ID, write, inSession, hadSessionId: inSession });

describe("a write", () => {
  it.each([
    ["was not sent after a bare 404 in a session", 404, "", true, SessionRefused],
    ["was not sent after a 404 whose error is for another request", 404, error(-32000, "No", 8), true, SessionRefused],
    ["was not sent after a 400 for its protocol version", 400, OLD_VERSION, false, SessionRefused],
    ["was answered by a 404 whose error names it", 404, NO_SESSION, true, UpstreamError],
    ["was answered by a 400 that only speaks of a session", 400, NO_SESSION, true, UpstreamError],
    ["may have run after a bare 404 outside a session", 404, "", false, SessionPerhapsRefused],
    ["may have run after a bare 400", 400, "Bad session", true, SessionPerhapsRefused],
    ["may have run after a 429", 429, "", true, OutcomeLost],
    ["may have run after a 408, even with an error", 408, NO_SESSION, true, OutcomeLost],
    ["may have run after a 500, even for its protocol version", 500, OLD_VERSION, true, OutcomeLost],
    ["may have run after a redirect", 302, NO_SESSION, true, OutcomeLost],
  ])("%s", (_, status, body, inSession, kind) => expect(failure(true, status, body, inSession).constructor).toBe(kind));
});

describe("a read", () => {
  const noMethod = error(ProtocolErrorCode.MethodNotFound);

  it.each([
    ["may be sent again after a bare 405", 405, "", false, SessionRefused],
    ["may be sent again after a 400 for its protocol version", 400, OLD_VERSION, false, SessionRefused],
    ["may be sent again after an error that speaks of its session", 400, NO_SESSION, true, SessionRefused],
    ["may be sent again after a 404 in a session", 404, error(-32000), true, SessionRefused],
    ["was answered by an error of a session when it had none", 400, NO_SESSION, false, UpstreamError],
    ["was answered by a 404 for its method", 404, noMethod, true, UpstreamError],
    ["is lost after a 408", 408, "", true, OutcomeLost],
    ["is lost after a 503", 503, NO_SESSION, true, OutcomeLost],
  ])("%s", (_, status, body, inSession, kind) =>
    expect(failure(false, status, body, inSession).constructor).toBe(kind),
  );

  it("tells a rate limit from any other refusal", () => {
    const [limited, forbidden] = [failure(false, 429, ""), failure(false, 403, "")];
    expect([limited.constructor, limited.code]).toEqual([NotSent, "rate_limited"]);
    expect([forbidden.constructor, forbidden.code, forbidden.details]).toEqual([
      NotSent,
      "upstream_failed",
      { status: 403 },
    ]);
  });
});

it("passes a refusal on, and takes any other fault for a lost outcome", () => {
  const failed = { id: ID, write: true, inSession: false, hadSessionId: false };
  const refusal = new NotSent("The address is not allowed.");
  expect(failureOf(refusal, failed)).toBe(refusal);
  expect(failureOf(new TypeError("terminated"), failed)).toBeInstanceOf(OutcomeLost);
});

it("describes a failure without the server's own words", () => {
  const failures = [failure(false, 403, error(-32001, "s3cret")), failure(false, 500, "s3cret"), new Error("s3cret")];
  expect(failures.map(describeFailure)).toEqual([
    "The server answered with the error -32001.",
    "The server answered with HTTP 500.",
    "The server does not answer as an MCP server does.",
  ]);
});
