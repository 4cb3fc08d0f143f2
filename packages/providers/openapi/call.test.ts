import { afterEach, expect, test, vi } from "vitest";
import { MAX_OPERATION_SECONDS } from "#core";
import { NotSent, OutcomeLost } from "#invoke";
import { AnswerTooLarge } from "../driver.ts";
import { FailureRule } from "../failure.ts";
import { openApiDriver } from "./call.ts";
import { specOf } from "./operations.ts";

const [command] = specOf({ paths: { "/x": { get: {} } } }).definitions.commands;
const scrub = (value) => JSON.parse(JSON.stringify(value).replaceAll("s3cret", "***"));
const call = (fetch, attempt = { read: true }) =>
  openApiDriver.call(
    { url: "http://127.0.0.1", tenantId: "t", provider: "shop", fetch, scrub },
    command,
    {},
    attempt,
    new FailureRule("t", "x"),
  );
const silent = (_url, { signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

afterEach(() => vi.useRealTimers());

test.each([
  ["0", 3, 0],
  ["Wed, 21 Oct 2015 07:28:00 GMT", 3, 0],
  ["3600", 1, 3600],
])("a read that keeps getting 429 with Retry-After %s is sent %i times", async (wait, times, retryAfter) => {
  const fetch = vi.fn(async () => new Response("", { status: 429, headers: { "retry-after": wait } }));
  const error = await call(fetch).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(NotSent);
  expect([error.code, error.details, fetch.mock.calls.length]).toEqual(["rate_limited", { retryAfter }, times]);
});

test.each([429, 503])("anything but a read is sent once, also after a %i", async (status) => {
  const fetch = vi.fn(async () => new Response("", { status, headers: { "retry-after": "0" } }));
  const error = await call(fetch, { read: false }).catch((thrown) => thrown);
  expect(error).not.toBeInstanceOf(NotSent);
  expect(error.code).toBe(status === 429 ? "rate_limited" : "upstream_failed");
  expect(fetch).toHaveBeenCalledOnce();
});

test("a 5xx fails a read, and loses the outcome of anything else", async () => {
  const fetch = async () => new Response("down", { status: 500 });
  expect(await call(fetch)).toEqual({ output: { status: 500, body: "down" }, failed: true });
  await expect(call(fetch, { read: false })).rejects.toBeInstanceOf(OutcomeLost);
});

test("a silent service is left at the deadline, or when the host cancels", async () => {
  vi.useFakeTimers();
  const host = new AbortController();
  const cancelled = call(silent, { read: false, channel: { signal: host.signal } });
  host.abort();
  await expect(cancelled).rejects.toBeInstanceOf(OutcomeLost);
  await expect(call(silent, { read: false, channel: { signal: host.signal } })).rejects.toBeInstanceOf(NotSent);
  const late = call(silent).catch((error) => error.message);
  await vi.advanceTimersByTimeAsync(MAX_OPERATION_SECONDS * 1000);
  expect(await late).toBe("shop did not answer within 60 seconds.");
});

test("an approved call runs to its end when the host cancels", async () => {
  const host = new AbortController();
  const fetch = async (_url, { signal }) => {
    host.abort();
    signal.throwIfAborted();
    return new Response(null, { status: 204 });
  };
  const attempt = { read: false, approvalId: "approved", channel: { signal: host.signal } };
  expect(await call(fetch, attempt)).toEqual({ output: { status: 204, body: null }, failed: false });
});

test("a credential echoed in bytes is blanked before they become base64", async () => {
  const { output } = await call(async () => new Response("\0s3cret", { headers: { "content-type": "image/png" } }));
  expect(output.body).toEqual({ contentType: "image/png", base64: btoa("\0***") });
});

const APPROVED = { read: false, approvalId: "approved" };
const cutShort = (status: number, error: Error) => async () =>
  new Response(new ReadableStream({ pull: (stream) => stream.error(error) }), { status });

test.each([
  [200, { ok: true }, false],
  [200, { ok: false }, true],
  [422, { ok: true }, true],
])("an approved call that gets %i and %o has failed: %s", async (status, body, failed) => {
  expect(await call(async () => Response.json(body, { status }), APPROVED)).toEqual({
    output: { status, body },
    failed,
  });
});

test("an approved call carries its request's id as the idempotency key, and has failed after a 429", async () => {
  const fetch = vi.fn(async () => new Response(null, { status: 429 }));
  expect(await call(fetch, APPROVED)).toEqual({ output: { status: 429, body: null, retryAfter: 60 }, failed: true });
  expect(fetch.mock.calls).toMatchObject([[{}, { headers: { "idempotency-key": "approved" }, repeatable: false }]]);
});

test.each([
  ["a 408", async () => new Response("", { status: 408 })],
  ["a broken connection", () => Promise.reject(new TypeError("terminated"))],
  ["a 200 whose lost body could have reported a failure", cutShort(200, new Error("Cut."))],
])("an approved call's outcome is lost after %s", async (_, fetch) => {
  await expect(call(fetch, APPROVED)).rejects.toBeInstanceOf(OutcomeLost);
});

test.each([
  [403, new Error("Cut."), true],
  [200, new AnswerTooLarge("Too large."), false],
])("a %i tells a write's outcome without the body that was lost to %s", async (status, error, failed) => {
  const output = { status, body: null, bodyLost: error.message };
  expect(await call(cutShort(status, error), APPROVED)).toEqual({ output, failed });
});

test("a call that was refused before it left stays not sent", async () => {
  const refusal = new NotSent("The address is not allowed.");
  await expect(call(() => Promise.reject(refusal), APPROVED)).rejects.toBe(refusal);
});

test.each([{ read: true }, APPROVED])(
  "an answer that is all in its headers keeps them, but no session",
  async (how) => {
    const told = { location: "/jobs/1", "retry-after": "5", "x-job-id": "1" };
    const headers = { ...told, "set-cookie": "a=b", "x-session-id": "s", server: "x" };
    const { output } = await call(async () => new Response(null, { status: 202, headers }), how);
    expect(output).toEqual({ status: 202, body: null, headers: told });
  },
);
