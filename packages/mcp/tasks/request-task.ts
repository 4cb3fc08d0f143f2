import { setTimeout as pause } from "node:timers/promises";
import type { DetailedTask } from "@modelcontextprotocol/server/ext/tasks";
import { OPERATIONS } from "#api";
import { type Approval, findApproval, reviewUrl } from "#approvals";
import { type HostChannel, UpstreamError } from "#catalog";
import {
  type Json,
  type Principal,
  Refusal,
  type RefusalCode,
  TASK_POLL_MS,
  TASK_RETRY_MS,
  TASK_RUN_WAIT_MS,
} from "#core";
import type { Database } from "#db";
import { type Invoker, isAwaited, refusalFor, whoDecides } from "#invoke";
import type { Mailbox } from "../mailbox.ts";
import { refusalResult, resultOf } from "../tools.ts";
import type { StoredTask, TaskStore } from "./store.ts";
import { answersTopic, TaskChannel } from "./task-channel.ts";

export interface TaskContext {
  db: Database;
  origin: string;
  invoker: Invoker;
  mailbox: Mailbox;
  /** The channels of the approved calls that this replica's polls have begun. */
  channels: Set<TaskChannel>;
}

/** After these nothing has run and the approval stands, so a later poll tries again. */
const PASSING: RefusalCode[] = ["rate_limited", "upstream_failed", "connection_required"];

const RUNNING = { status: "working", statusMessage: "The call is approved, and is running." };

/** A task that stands for one request. Its status is the request's, so every replica gives the same. */
export class RequestTask {
  constructor(
    private readonly context: TaskContext,
    private readonly by: Principal,
    private readonly store: TaskStore,
    private readonly task: StoredTask,
  ) {}

  /** The task as it is while its request is pending. */
  pending(request: Approval): DetailedTask {
    const statusMessage = `Nothing has run: this needs a person's approval. ${whoDecides(request)} at this link: ${this.#link(request)}`;
    return this.#described(request, { status: "working", statusMessage });
  }

  /** Runs the call if its request is approved. */
  async get(capabilities: HostChannel["capabilities"]): Promise<DetailedTask> {
    const request = await this.#request();
    if (request.state === "pending") return this.pending(request);
    const status = this.task.ending ?? (await this.#status(request, capabilities));
    return this.#described(request.state === "approved" ? await this.#request() : request, status);
  }

  /** Answers go to the server's open questions, and never count as a decision. */
  async update(inputResponses: Json): Promise<void> {
    const open = Object.entries(inputResponses).filter(([key]) => Object.hasOwn(this.task.questions ?? {}, key));
    if (open.length > 0) await this.context.mailbox.post(this.by, answersTopic(this.task.id), Object.fromEntries(open));
  }

  /** Withdraws the request. A call that has been sent runs to its end. */
  async cancel(): Promise<void> {
    const { command } = OPERATIONS["POST /approvals/:id/withdrawal"];
    const route = { params: { id: this.task.requestId } };
    await this.context.invoker
      .invoke(this.by, command, undefined, { route: route as never })
      .catch((error: unknown) => {
        if (!(error instanceof Refusal && error.code === "approval_not_open")) throw error;
      });
  }

  async #status(request: Approval, capabilities: HostChannel["capabilities"]): Promise<Json> {
    if (request.state === "running") return this.#running(this.task);
    if (request.state === "withdrawn") return { status: "cancelled", statusMessage: "The request was withdrawn." };
    if (["rejected", "expired", "void"].includes(request.state))
      return { status: "completed", result: refusalResult(refusalFor(this.context.origin, this.by, request)) };
    if (request.state === "unknown" && (await this.#isAwaited())) return RUNNING;

    const { mailbox, channels } = this.context;
    const answerNow = new AbortController();
    const task = { id: this.task.id, by: this.by, store: this.store, mailbox };
    const channel = new TaskChannel(capabilities, task, () => answerNow.abort());
    channels.add(channel);
    const collecting = this.#collect(channel).finally(() => {
      channels.delete(channel);
      channel.leave();
      answerNow.abort();
    });
    // A call that is slow or asks a question goes on without this poll, and a later one finds its result.
    const waited = pause(TASK_RUN_WAIT_MS, undefined, { signal: answerNow.signal }).catch(() => {});
    const early = waited.then(async () =>
      channels.has(channel) ? this.#running(await this.store.find(task.id)) : collecting,
    );
    return Promise.race([collecting, early]);
  }

  async #collect(channel: HostChannel): Promise<Json> {
    const { requestId, call } = this.task;
    try {
      const outcome = await this.context.invoker.collect(this.by, requestId as string, call.name, call.input, channel);
      // Whoever ran the call, this is its first answer to this host, and no repeat.
      return { status: "completed", result: await resultOf({ ...outcome, repeat: undefined }, this.by) };
    } catch (error) {
      if (error instanceof UpstreamError && "error" in error.answer)
        return { status: "failed", statusMessage: error.answer.error.message, error: error.answer.error };
      if (error instanceof Refusal) return this.#refused(error);
      throw error;
    }
  }

  async #refused(refusal: Refusal): Promise<Json> {
    const { state, reason } = await this.#request();
    if (state === "running" || (state === "unknown" && (await this.#isAwaited()))) return RUNNING;
    if (state === "withdrawn") return { status: "cancelled", statusMessage: "The request was withdrawn." };
    if (refusal.code === "in_progress" || refusal.details.again) return RUNNING;
    if (PASSING.includes(refusal.code))
      return { status: "working", statusMessage: refusal.message, pollIntervalMs: TASK_RETRY_MS };
    const result = refusalResult(refusal);
    if (state === "failed" && refusal.code === "approval_not_open")
      result.content = [{ type: "text", text: `This call failed, and has no result. ${reason ?? ""}`.trim() }];
    else if (state === "done" && refusal.code !== "approval_not_open")
      result.content.unshift({
        type: "text",
        text: "This call has run. What follows says why its result is withheld.",
      });
    const ending = { status: "completed", result };
    await this.store.end(this.task.id, ending);
    return ending;
  }

  #running(task: StoredTask | undefined): Json {
    return task?.questions ? { status: "input_required", inputRequests: task.questions } : RUNNING;
  }

  #described(request: Approval, status: Json): DetailedTask {
    const { id, createdAt, closedAt } = request;
    return {
      taskId: this.task.id,
      createdAt: createdAt.toISOString(),
      lastUpdatedAt: (closedAt ?? createdAt).toISOString(),
      ttlMs: this.task.expiresAt.getTime() - createdAt.getTime(),
      pollIntervalMs: TASK_POLL_MS,
      ...status,
      _meta: { "countersign/approval": { approvalId: id, reviewUrl: this.#link(request) } },
    } as unknown as DetailedTask;
  }

  #link({ id }: Approval): string {
    return reviewUrl(this.context.origin, this.by.tenantSlug, id);
  }

  async #request(): Promise<Approval> {
    const { requestId } = this.task;
    return (await this.context.db.withTenant(this.by.tenantId, "read", (tx) =>
      findApproval(tx, requestId as string),
    )) as Approval;
  }

  #isAwaited(): Promise<boolean> {
    return this.context.db.withTenant(this.by.tenantId, "read", (tx) => isAwaited(tx, this.task.requestId as string));
  }
}
