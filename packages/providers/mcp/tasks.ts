// A server's tasks: the extension io.modelcontextprotocol/tasks of 2026.
import { setTimeout as pause } from "node:timers/promises";
import { CLIENT_CAPABILITIES_META_KEY, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { TASK_STATUSES, TASKS_EXTENSION_ID } from "@modelcontextprotocol/client/ext/tasks";
import { z } from "zod";
import { type HostChannel, UpstreamError } from "#catalog";
import { isRecord, type Json, MAX_URL_CHARS, Refusal, TASK_POLL_MS, TASK_RETRY_MS, UPSTREAM_CONNECT_MS } from "#core";
import { type Attempt, OutcomeLost, type TaskQuery, type UpstreamTask } from "#invoke";
import type { ServiceClient } from "../driver.ts";
import { reasonOf, unlessAborted, withDeadline } from "./deadline.ts";
import { exposedResult, withoutOurMarks } from "./exposed.ts";
import { tidiedResult } from "./messages.ts";
import { ALL_CAPABILITIES, answersTo, Questions } from "./questions.ts";
import type { Upstream } from "./upstream.ts";

export const TAKES_TASKS = { extensions: { [TASKS_EXTENSION_ID]: {} } };

const FIRST_POLL_MS = 100;

const time = z.iso.datetime({ offset: true }).catch(() => new Date().toISOString());
const Task = z.object({
  taskId: z.string().min(1).max(MAX_URL_CHARS),
  status: z.enum(TASK_STATUSES),
  statusMessage: z.string().optional().catch(undefined),
  createdAt: time,
  lastUpdatedAt: time,
  ttlMs: z.int().positive().nullable().catch(null),
  pollIntervalMs: z.int().positive().optional().catch(undefined),
  inputRequests: Questions.optional(),
  error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }).optional(),
});

function taskOf(answer: Json): UpstreamTask {
  const { data } = Task.safeParse(answer);
  if (!data) throw new OutcomeLost("The server described its task in a way that is not MCP.");
  return data;
}

/** The task with which a call was answered. Whatever it has come to already is learned by the first poll. */
export function startedTask(answer: Json): UpstreamTask {
  const { inputRequests: _questions, error: _error, ...task } = taskOf({ ...answer, status: "working" });
  return task;
}

/** One task at a server. Asking about it never sends its call again. */
export class ServerTask {
  readonly #answered = new Set<string>();

  constructor(
    private readonly upstream: Upstream,
    private readonly client: ServiceClient,
    private readonly taskId: string,
  ) {}

  /** Makes one request about the task. The output is its result once it is completed, and empty until then. */
  async ask(query: TaskQuery, signal: AbortSignal): Promise<{ output: Json; task?: UpstreamTask }> {
    if (query.action === "cancel") await this.#send("tasks/cancel", {}, signal);
    else if (query.action === "update")
      await this.#send("tasks/update", { inputResponses: query.inputResponses }, signal);
    else {
      const { task, result } = await this.#get(signal);
      if (query.action === "decline") await this.#answer(task, undefined, signal);
      return { task, output: result ? exposedResult(this.client.namespace, result) : {} };
    }
    return { output: {} };
  }

  /** Polls until the task ends, and gives its result as the call's. Only the task's own failure proves one. */
  async result({ channel, approvalId, onTask }: Attempt, signal: AbortSignal): Promise<Json> {
    // If this fails the call is still awaited here, and only a replica that stops would lose its outcome.
    await onTask?.(this.taskId).catch(() => {});
    for (let wait = FIRST_POLL_MS; !signal.aborted; ) {
      const found = await this.#poll(channel, signal);
      if (found?.result) return { ...found.result, resultType: "complete" };
      if (found?.task.status === "cancelled")
        throw new OutcomeLost("The server cancelled its task before it had ended.");
      if (found?.task.error) throw new UpstreamError({ error: found.task.error });
      const asked = found?.task.pollIntervalMs;
      wait = asked ? Math.min(Math.max(asked, FIRST_POLL_MS), TASK_RETRY_MS) : Math.min(2 * wait, TASK_POLL_MS);
      await pause(wait, undefined, { signal }).catch(() => {});
    }
    // An approved call runs to its end, which a job will learn of.
    if (!approvalId)
      void withDeadline(UPSTREAM_CONNECT_MS, [], (own) => this.#send("tasks/cancel", {}, own)).catch(() => {});
    throw new OutcomeLost(`The server's task has not ended: ${reasonOf(signal)}.`);
  }

  /** Undefined if the server could not be asked this time. */
  async #poll(
    channel: HostChannel | undefined,
    signal: AbortSignal,
  ): Promise<{ task: UpstreamTask; result?: Json } | undefined> {
    try {
      const found = await this.#get(signal);
      await this.#answer(found.task, channel, signal);
      return found;
    } catch (failure) {
      if (failure instanceof Refusal) return undefined;
      if (!(failure instanceof UpstreamError && "error" in failure.answer)) throw failure;
      if (failure.answer.error.code === ProtocolErrorCode.InternalError) return undefined;
      throw new OutcomeLost("The server no longer answers for its task.");
    }
  }

  async #get(signal: AbortSignal): Promise<{ task: UpstreamTask; result?: Json }> {
    const answer = await this.#send("tasks/get", {}, signal);
    const { inputRequests = {}, error, ...task } = taskOf(answer);
    if (task.status === "completed" && isRecord(answer.result)) return { task, result: tidiedResult(answer.result) };
    if (task.status === "failed" && error) return { task: { ...task, error } };
    if (task.status === "completed" || task.status === "failed")
      throw new UpstreamError({
        error: { code: ProtocolErrorCode.InvalidParams, message: "The task ended with no outcome." },
      });
    if (task.status !== "input_required") return { task };
    for (const question of Object.values(inputRequests)) question.params &&= withoutOurMarks(question.params);
    return { task: { ...task, inputRequests } };
  }

  /** A server may list a question again before it has taken in the answer, and the host is asked only once. */
  async #answer(
    { inputRequests = {} }: UpstreamTask,
    channel: HostChannel | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const open = Object.entries(inputRequests).filter(([key]) => !this.#answered.has(key));
    if (open.length === 0) return;
    const inputResponses = await unlessAborted(signal, answersTo(Object.fromEntries(open), this.client, channel));
    // Sampling cannot be declined, so without an answer the task could never go on.
    if (Object.values(inputResponses).includes(undefined)) await this.#send("tasks/cancel", {}, signal);
    else await this.#send("tasks/update", { inputResponses }, signal);
    for (const [key] of open) this.#answered.add(key);
  }

  #send(method: string, params: Json, signal: AbortSignal): Promise<Json> {
    const _meta = { [CLIENT_CAPABILITIES_META_KEY]: { ...ALL_CAPABILITIES, ...TAKES_TASKS } };
    return this.upstream.read(signal, "shared", (session) =>
      session.request(method, { ...params, taskId: this.taskId, _meta }, { signal }),
    );
  }
}
