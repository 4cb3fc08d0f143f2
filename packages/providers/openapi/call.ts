import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { type Json, MAX_OPERATION_SECONDS, MAX_READ_RETRIES, MAX_RETRY_WAIT_SECONDS, Refusal } from "#core";
import { type Attempt, NotSent, OutcomeLost, type Reply } from "#invoke";
import { approvedIn } from "../credentials/approval-statement.ts";
import {
  AnswerTooLarge,
  type CommandDefinition,
  type Driver,
  GAVE_UP,
  type Repeatable,
  type ServiceClient,
} from "../driver.ts";
import type { FailureRule } from "../failure.ts";
import { adapt } from "./adapt.ts";
import { inputRules } from "./admit.ts";
import { bodyOf, bytesIn, headersOf } from "./answer.ts";
import { bindingOf } from "./binding.ts";
import { continuationOf } from "./paging.ts";
import { type HttpRequest, requestOf } from "./request.ts";

const UNSTATED_WAIT_SECONDS = 60;

/** RFC 9110 §10.2.3: a number of seconds, or a date. */
function retryAfterOf({ headers }: Response): number | undefined {
  const stated = headers.get("retry-after") ?? "";
  const seconds = /^\d{1,9}(\.\d+)?$/.test(stated) ? Number(stated) : (Date.parse(stated) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}

/** Sends a request. A read is retried if the service asks for a short wait; anything else is sent once. */
async function send(
  client: ServiceClient,
  { url, ...init }: HttpRequest & Repeatable,
  isRead: boolean,
  signal: AbortSignal,
): Promise<Response> {
  for (let retries = isRead ? MAX_READ_RETRIES : 0; ; retries--) {
    const response = await client.fetch(url, { ...init, signal, repeatable: isRead });
    const wait = [429, 503].includes(response.status) ? retryAfterOf(response) : undefined;
    if (retries === 0 || wait === undefined || wait > MAX_RETRY_WAIT_SECONDS) return response;
    await response.body?.cancel().catch(() => undefined);
    await delay(wait * 1000, undefined, { signal });
  }
}

/** RFC 6585 §4 does not say that a request which got a 429 was not applied, so only a read counts as not sent. */
function rateLimited(provider: string, retryAfter: number, isRead: boolean): Refusal {
  const message = `${provider} is limiting requests. Try again in ${retryAfter} seconds.`;
  return isRead
    ? new NotSent(message, "rate_limited", { retryAfter })
    : new Refusal("rate_limited", message, { retryAfter });
}

/** If a write's body is lost, its status still gives the outcome, unless the body could have reported a failure. */
async function writeReply(
  client: ServiceClient,
  response: Response,
  reading: Promise<Buffer>,
  failure: FailureRule,
): Promise<Reply> {
  const { status, headers } = response;
  const bytes = await reading.catch((error: Error) => error);
  const lost = bytes instanceof Error ? bytes : undefined;
  const body = bytes instanceof Error ? null : await bodyOf(client, bytes, headers.get("content-type") ?? "");
  const isRefused = status >= 400 && status < 500 && !GAVE_UP.has(status);
  if (lost && !isRefused && failure.dependsOnBody(lost instanceof AnswerTooLarge))
    throw new OutcomeLost(`${lost.message} Its status was ${status}, but its body may have reported a failure.`);
  const failed = isRefused || (await failure.failsAnswer(status, body, false));
  if (status >= 400 && !failed)
    throw new OutcomeLost(`${client.provider} answered ${status}, which does not say whether the call had its effect.`);
  const retryAfter = status === 429 && { retryAfter: retryAfterOf(response) ?? UNSTATED_WAIT_SECONDS };
  return {
    output: { status, body, ...headersOf(headers, body), ...retryAfter, ...(lost && { bodyLost: lost.message }) },
    failed,
  };
}

async function call(
  client: ServiceClient,
  command: CommandDefinition,
  input: Json,
  attempt: Attempt,
  failure: FailureRule,
): Promise<Reply> {
  const { read, approvalId, channel } = attempt;
  const request = { ...requestOf(client.url, command, input), approved: approvedIn(attempt, command.key) };
  const key = approvalId ?? (bindingOf(command).keyed && randomUUID());
  if (key) request.headers["idempotency-key"] = key;
  if (channel?.signal.aborted) throw new NotSent("The call was cancelled before it was sent.");

  // Node 20 may collect an `AbortSignal.timeout` that only `AbortSignal.any` refers to.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), MAX_OPERATION_SECONDS * 1000);
  // An approved call runs to its end even if its caller leaves, so that its outcome is known.
  const signal = AbortSignal.any([deadline.signal, ...(channel && !approvalId ? [channel.signal] : [])]);
  const ended = new AbortController();
  try {
    const response = await send(client, request, read, signal);
    const { status, headers } = response;
    if (status === 429 && !approvalId) {
      await response.body?.cancel().catch(() => undefined);
      throw rateLimited(client.provider, retryAfterOf(response) ?? UNSTATED_WAIT_SECONDS, read);
    }
    const reading = bytesIn(client.tenantId, response, () =>
      client.makeRoom(AbortSignal.any([deadline.signal, ended.signal]), read),
    );
    if (!read) return await writeReply(client, response, reading, failure);
    const body = await bodyOf(client, await reading, headers.get("content-type") ?? "");
    const failed = status >= 400 || (await failure.failsAnswer(status, body, true));
    const more = response.ok && !failed ? continuationOf(command, input, request.url, { headers, body }) : {};
    return { output: { status, body, ...headersOf(headers, body), ...client.scrub(more) }, failed };
  } catch (error) {
    if (error instanceof NotSent || (error instanceof Refusal && !deadline.signal.aborted)) throw error;
    const how = deadline.signal.aborted ? `within ${MAX_OPERATION_SECONDS} seconds` : "to the end";
    throw new OutcomeLost(`${client.provider} did not answer ${how}.`);
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
}

function preview(baseUrl: string, command: CommandDefinition, input: Json): Json {
  const { method, url, headers, body } = requestOf(baseUrl, command, input);
  const shown = typeof body === "object" ? { bytes: body.length } : body;
  return { method, url: url.href, headers, ...(shown !== undefined && { body: shown }) };
}

export const openApiDriver: Driver = { adapt, call, preview, inputRules };
