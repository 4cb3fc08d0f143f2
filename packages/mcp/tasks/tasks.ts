import { randomBytes } from "node:crypto";
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { DetailedTask } from "@modelcontextprotocol/server/ext/tasks";
import { type Approval, findApproval } from "#approvals";
import { digestOf, type Principal, Refusal, TASK_SECONDS } from "#core";
import type { Keyring } from "#identity";
import { ApprovalRequired, type Outcome } from "#invoke";
import type { Mailbox } from "../mailbox.ts";
import { RelayedTask } from "./relayed-task.ts";
import { RequestTask, type TaskContext } from "./request-task.ts";
import { type TaskCall, TaskStore } from "./store.ts";

const created = (task: DetailedTask): CallToolResult => ({ ...task, resultType: "task", content: [] });

/** The extension io.modelcontextprotocol/tasks: a task stands for a request for approval, or for an upstream's task. */
export class Tasks {
  readonly #context: TaskContext & { keyring: Keyring };

  constructor(context: Omit<TaskContext, "mailbox" | "channels"> & { keyring: Keyring }, mailbox: Mailbox) {
    const { db, origin, invoker, keyring } = context;
    this.#context = { db, origin, invoker, keyring, mailbox, channels: new Set() };
  }

  /** For a host that takes tasks: gives a task in place of an outcome that has to be waited for. */
  async orOutcome(
    by: Principal,
    call: TaskCall,
    calling: Promise<Outcome>,
  ): Promise<{ task: CallToolResult } | { outcome: Outcome }> {
    try {
      const outcome = await calling;
      return outcome.task ? { task: await this.#forUpstream(by, call, outcome.task) } : { outcome };
    } catch (error) {
      if (!(error instanceof ApprovalRequired)) throw error;
      return { task: await this.#forRequest(by, call, error.details.approvalId) };
    }
  }

  /** For a stopping replica: gives up the open questions of the calls that it runs. */
  drain(): void {
    for (const channel of this.#context.channels) channel.leave();
  }

  async find(by: Principal, id: string): Promise<RequestTask | RelayedTask | undefined> {
    const store = new TaskStore(this.#context, by);
    const task = await store.find(id);
    if (!task || by.inToolSet?.(task.call.name) === false) return undefined;
    return task.requestId
      ? new RequestTask(this.#context, by, store, task)
      : new RelayedTask(this.#context.invoker, by, task);
  }

  async #forRequest(by: Principal, call: TaskCall, requestId: string): Promise<CallToolResult> {
    const store = new TaskStore(this.#context, by);
    const request = (await this.#context.db.withTenant(by.tenantId, "read", (tx) =>
      findApproval(tx, requestId),
    )) as Approval;
    const expiresAt = new Date(request.expiresAt.getTime() + TASK_SECONDS * 1000);
    // The same call finds the same request, and so the same task.
    const task = { id: digestOf({ requestId, ...call }), requestId, call, expiresAt };
    await store.add(task);
    return created(new RequestTask(this.#context, by, store, task).pending(request));
  }

  async #forUpstream(
    by: Principal,
    call: TaskCall,
    { state, address }: NonNullable<Outcome["task"]>,
  ): Promise<CallToolResult> {
    const expiresAt = new Date(Date.now() + TASK_SECONDS * 1000);
    const task = { id: randomBytes(32).toString("hex"), requestId: null, call: { ...call, address }, expiresAt };
    await new TaskStore(this.#context, by).add(task).catch(() => {
      const message = "The server has begun this call, but its task could not be stored. Look before you call again.";
      throw new Refusal("outcome_unknown", message);
    });
    return created(new RelayedTask(this.#context.invoker, by, task).described(state));
  }
}
