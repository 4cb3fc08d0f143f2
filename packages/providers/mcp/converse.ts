import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { CLIENT_CAPABILITIES_META_KEY, LOG_LEVEL_META_KEY, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { TASKS_EXTENSION_ID } from "@modelcontextprotocol/client/ext/tasks";
import { z } from "zod";
import { UpstreamError } from "#catalog";
import { activeSpan, type Json, MAX_QUESTION_ROUNDS, MAX_UPSTREAM_CALL_SECONDS, Refusal } from "#core";
import { type Attempt, NotSent, OutcomeLost } from "#invoke";
import type { Approved, ServiceClient } from "../driver.ts";
import { unlessAborted, withDeadline } from "./deadline.ts";
import { exposedFailure, exposedResult, withoutOurMarks } from "./exposed.ts";
import type { CallListener } from "./json-rpc.ts";
import { withoutNulls } from "./messages.ts";
import { answersTo, Questions } from "./questions.ts";
import type { UpstreamSession } from "./session.ts";
import { ServerTask, startedTask, TAKES_TASKS } from "./tasks.ts";
import type { Upstream } from "./upstream.ts";

const InputRequired = z
  .object({
    inputRequests: Questions.optional(),
    requestState: z.string().optional(),
  })
  // Multi Round-Trip Requests requires one of the two. With neither, the next round would repeat the same call.
  .refine(({ inputRequests = {}, requestState }) => Object.keys(inputRequests).length > 0 || requestState);

/** How long to wait before calling again a server that sent `input_required` with no questions. */
const BUSY_MS = 250;

export interface Request {
  method: string;
  params: Json;
  headers?: Record<string, string>;
  approved?: Approved | undefined;
}

/** One request to a server, with the notifications and questions that come before its result. */
class Conversation implements CallListener {
  /** Whether the host has been asked a question, or a task has begun. The call must then not start over. */
  asked = false;
  readonly #progressToken = randomUUID();
  /** Set if the host answers `input_required` by calling again. Never for an approved call, which runs once. */
  readonly #retry: Json | undefined;
  /** Whether the host is given the server's task. For any other caller, Countersign waits for its end. */
  readonly #relaysTask: boolean;

  constructor(
    private readonly upstream: Upstream,
    private readonly client: ServiceClient,
    private readonly request: Request,
    private readonly attempt: Attempt,
  ) {
    this.#retry = attempt.approvalId ? undefined : attempt.channel?.retry;
    this.#relaysTask = Boolean(this.#retry && attempt.channel?.takesTasks) && request.method === "tools/call";
  }

  hear(method: string, params: Json): void {
    const progress = method === "notifications/progress" && params.progressToken === this.#progressToken;
    if (progress || method === "notifications/message")
      this.attempt.channel?.tell(method, this.client.scrub(withoutOurMarks(params)));
  }

  async answer(question: { method: string }): Promise<Json | undefined> {
    this.asked = true;
    return (await answersTo({ question }, this.client, this.attempt.channel)).question;
  }

  async run(signal: AbortSignal): Promise<Json> {
    let answers = this.#retry;
    for (let round = 0; round < MAX_QUESTION_ROUNDS; round += 1) {
      const step = async (): Promise<Json | undefined> => {
        const result = await this.#send(answers, signal);
        if (result.resultType === "task" && !this.#relaysTask) {
          this.asked = true;
          return new ServerTask(this.upstream, this.client, startedTask(result).taskId).result(this.attempt, signal);
        }
        if (result.resultType !== "input_required") return result;
        answers = await this.#answerAll(result, signal);
        return undefined;
      };
      const result = await step().catch((failure: unknown) => {
        // The server has seen an earlier round of this call, so it can no longer count as not sent.
        throw failure instanceof NotSent && this.asked ? new OutcomeLost(failure.message) : failure;
      });
      if (result) return result;
    }
    throw new OutcomeLost(`The server still had questions after ${MAX_QUESTION_ROUNDS} rounds.`);
  }

  #send(answers: Json | undefined, signal: AbortSignal): Promise<Json> {
    const { method, params, headers, approved } = this.request;
    const { read, sessionId, approvalId } = this.attempt;
    const work = async (session: UpstreamSession): Promise<Json> => {
      const modern = session.dialect === "modern";
      // A server on an older revision would take this later round for a new call.
      if (!modern && !read && this.asked)
        throw new OutcomeLost("The server changed its revision of MCP during the call.");
      const sent = { ...params, ...(modern && answers), _meta: this.#meta(session) };
      const mayRepeat = (): boolean => !approvalId && !this.asked;
      const result = await session.request(method, sent, {
        signal,
        headers,
        approved,
        peer: this,
        write: !read,
        mayRepeat,
      });
      // Before 2026 structured content is an object, so null stands for none.
      return modern ? result : { ...withoutNulls(result), resultType: "complete" };
    };
    return read ? this.upstream.read(signal, "alone", work) : this.upstream.write(signal, sessionId, work);
  }

  #meta({ dialect, capabilities: offered }: UpstreamSession): Json {
    const { approvalId, channel } = this.attempt;
    // When Countersign answers for the host, it can declare these two, because it can always decline them.
    const capabilities = { ...(!this.#retry && { elicitation: {}, roots: {} }), ...channel?.capabilities };
    // Declared from the start, because a tool that needs tasks would refuse the call, and a write is sent only once.
    if (this.#relaysTask || (!this.#retry && offered.extensions?.[TASKS_EXTENSION_ID]))
      Object.assign(capabilities, TAKES_TASKS);
    return {
      traceparent: activeSpan.getStore()?.traceparent,
      ...(approvalId && { "countersign/idempotencyKey": approvalId }),
      ...(channel?.wantsProgress && { progressToken: this.#progressToken }),
      ...(dialect === "modern" && {
        [CLIENT_CAPABILITIES_META_KEY]: capabilities,
        [LOG_LEVEL_META_KEY]: channel?.logLevel,
      }),
    };
  }

  async #answerAll(result: Json, signal: AbortSignal): Promise<Json> {
    this.asked = true;
    const { data } = InputRequired.safeParse(result);
    if (!data) throw new OutcomeLost("The server asked for input in a way that is not MCP.");
    if (this.#retry) throw new UpstreamError({ inputRequired: this.client.scrub(data) });
    const { inputRequests = {}, requestState } = data;
    if (Object.keys(inputRequests).length === 0) {
      await pause(BUSY_MS);
      return { requestState };
    }
    const inputResponses = await unlessAborted(signal, answersTo(inputRequests, this.client, this.attempt.channel));
    if (Object.values(inputResponses).includes(undefined)) {
      const message = "The server needs an answer from the host's model, and the host gave none.";
      throw new UpstreamError({ error: { code: ProtocolErrorCode.InvalidRequest, message } });
    }
    return { inputResponses, requestState };
  }
}

/** Makes one request, and gives the result or the task for the host. Only a read is ever sent a second time. */
export function converse(upstream: Upstream, client: ServiceClient, request: Request, attempt: Attempt): Promise<Json> {
  const { read, approvalId, channel } = attempt;
  // An approved call is never cancelled, as its outcome would be unknown. It finishes, and a repeat gets its result.
  const stops = !channel || approvalId ? [] : [read ? channel.gone : channel.signal];
  return withDeadline(MAX_UPSTREAM_CALL_SECONDS * 1000, stops, async (signal) => {
    try {
      const inSession = attempt.sessionId !== undefined;
      const inEra =
        inSession || channel?.isLegacy ? await unlessAborted(signal, upstream.inOlderEra(inSession)) : upstream;
      const conversation = new Conversation(inEra, client, request, attempt);
      const result = await conversation.run(signal).catch((failure: unknown) => {
        const again = read && !approvalId && failure instanceof OutcomeLost && !signal.aborted && !conversation.asked;
        if (!again) throw failure;
        return conversation.run(signal);
      });
      return result.resultType === "task" ? result : exposedResult(client.namespace, result);
    } catch (failure) {
      // Marked as cancelled, so that it does not count against the server's health.
      if (failure instanceof Refusal && stops.some(({ aborted }) => aborted)) failure.details.cancelled = true;
      throw exposedFailure(client.namespace, failure);
    }
  });
}
