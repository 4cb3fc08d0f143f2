import type { ApprovalStatement } from "#api";
import type { HostChannel, Question } from "#catalog";
import { type Json, Refusal, type RefusalCode } from "#core";

/** One attempt to call an outside service. */
export interface Attempt {
  /** The call is a read, so it is safe to send again. */
  read: boolean;
  /** The approval that is being spent. It is the idempotency key, and the call must finish within this attempt. */
  approvalId?: string;
  /** Who approved it, for the statement that goes with the call. */
  approvers?: ApprovalStatement["approvers"];
  /** The upstream session in which a write must be sent, if its server keeps one. */
  sessionId?: string | undefined;
  channel?: HostChannel;
  /** Asks about the task with which the call was answered before. The call itself is not sent. */
  about?: TaskQuery & { taskId: string };
  /** Called when the server answers with a task whose end this attempt will wait for. */
  onTask?(taskId: string): Promise<void>;
}

/** What can be done with a server's task. `decline` reads it like `get`, and declines its questions. */
export type TaskQuery = { action: "get" | "decline" | "cancel" } | { action: "update"; inputResponses: Json };

/** A task of an MCP server (`io.modelcontextprotocol/tasks`), under the server's own id and without its result. */
export interface UpstreamTask {
  taskId: string;
  status: "working" | "input_required" | "completed" | "failed" | "cancelled";
  statusMessage?: string | undefined;
  createdAt: string;
  lastUpdatedAt: string;
  ttlMs: number | null;
  pollIntervalMs?: number | undefined;
  inputRequests?: Record<string, Question> | undefined;
  error?: { code: number; message: string; data?: unknown } | undefined;
}

/** How a server's task is found again. */
export interface TaskAddress {
  taskId: string;
  /** The digest of where the call went, so that the id is never sent anywhere else. */
  route: string;
}

/** What a service answered. */
export interface Reply {
  /** An MCP tool's whole result, or `{status, body, next?}` of an HTTP operation. */
  output: Json;
  /** The service answered that the call failed. */
  failed: boolean;
  /** The server's task. Until that is completed, the output is empty. */
  task?: UpstreamTask | undefined;
}

export const hasResult = ({ task }: Pick<Reply, "task">): boolean => !task || task.status === "completed";

/** The call certainly had no effect at the service, so its approval can still be spent. */
export class NotSent extends Refusal {
  constructor(message: string, code: RefusalCode = "upstream_failed", details: Json = {}) {
    super(code, message, details);
  }
}

/** The service refused the session or the protocol revision, and ran nothing. A new session may succeed. */
export class SessionRefused extends NotSent {}

/** The call was sent, and it is not known whether it took effect. */
export class OutcomeLost extends Refusal {
  constructor(message: string) {
    super("upstream_failed", message);
  }
}
