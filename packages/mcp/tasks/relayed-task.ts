import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { DetailedTask } from "@modelcontextprotocol/server/ext/tasks";
import { type Json, type Principal, Refusal } from "#core";
import type { Invoker, Outcome, TaskAddress, TaskQuery, UpstreamTask } from "#invoke";
import { resultOf } from "../tools.ts";
import type { StoredTask } from "./store.ts";

/** A task that stands for one of an upstream server. Each request about it is admitted as its call was. */
export class RelayedTask {
  constructor(
    private readonly invoker: Invoker,
    private readonly by: Principal,
    private readonly task: StoredTask,
  ) {}

  described(state: UpstreamTask): DetailedTask {
    const keptMs = Math.max(1, this.task.expiresAt.getTime() - Date.parse(state.createdAt));
    return { ...state, taskId: this.task.id, ttlMs: Math.min(state.ttlMs ?? keptMs, keptMs) } as DetailedTask;
  }

  async get(): Promise<DetailedTask> {
    const outcome = await this.#ask({ action: "get" });
    const task = this.described(outcome.task?.state as UpstreamTask);
    return task.status === "completed" ? { ...task, result: await resultOf(outcome, this.by) } : task;
  }

  async update(inputResponses: Json): Promise<void> {
    await this.#ask({ action: "update", inputResponses });
  }

  async cancel(): Promise<void> {
    await this.#ask({ action: "cancel" });
  }

  #ask(query: TaskQuery): Promise<Outcome> {
    const { name, input, address } = this.task.call;
    return this.invoker.askAboutTask(this.by, name, input, address as TaskAddress, query).catch((error: unknown) => {
      // A host takes the usual code of a refusal to mean that the task is gone for good.
      if (!(error instanceof Refusal) || ["not_found", "policy_denied", "invalid_input"].includes(error.code))
        throw error;
      throw new ProtocolError(ProtocolErrorCode.InternalError, error.message, { code: error.code });
    });
  }
}
