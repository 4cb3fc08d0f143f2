// The SDK's own TasksExtension needs an `McpServer`, which costs too much to make for each request.
import {
  CLIENT_CAPABILITIES_META_KEY,
  MissingRequiredClientCapabilityError,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
} from "@modelcontextprotocol/server";
import { TASKS_EXTENSION_ID } from "@modelcontextprotocol/server/ext/tasks";
import { z } from "zod";
import { isRecord, type Json, type Principal } from "#core";
import { questionsTaken, type RequestContext } from "../call.ts";
import type { RelayedTask } from "./relayed-task.ts";
import type { RequestTask } from "./request-task.ts";
import type { Tasks } from "./tasks.ts";

export const TASKS_CAPABILITY = { extensions: { [TASKS_EXTENSION_ID]: {} } };

/** Whether a 2026 request's `_meta` declares the extension. */
export function declaresTasks(meta: unknown): boolean {
  const declared = isRecord(meta) ? meta[CLIENT_CAPABILITIES_META_KEY] : undefined;
  return isRecord(declared) && isRecord(declared.extensions) && Object.hasOwn(declared.extensions, TASKS_EXTENSION_ID);
}

export const tasksNotDeclared = (): ProtocolError =>
  new MissingRequiredClientCapabilityError({ requiredCapabilities: TASKS_CAPABILITY });

const params = z.object({ taskId: z.string() });

type Act = (task: RequestTask | RelayedTask, request: RequestContext["mcpReq"]) => Promise<unknown>;

const METHODS: Record<string, Act> = {
  "tasks/get": (task, { envelope }) => task.get(questionsTaken(envelope as Json)),
  "tasks/update"(task, { inputResponses }) {
    if (!inputResponses) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "inputResponses is required.");
    return task.update(inputResponses);
  },
  "tasks/cancel": (task) => task.cancel(),
};

export function serveTasks(server: Server, tasks: Tasks, by: Principal, refuse: (error: unknown) => never): void {
  for (const [method, act] of Object.entries(METHODS)) {
    server.setRequestHandler(method, { params }, async ({ taskId }, { mcpReq }) => {
      if (!declaresTasks(mcpReq.envelope)) throw tasksNotDeclared();
      try {
        const task = await tasks.find(by, taskId);
        if (!task)
          throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such task, or it is not yours.");
        const answer = ((await act(task, mcpReq)) ?? {}) as Json;
        // The SDK stamps only the outer result, and a task's is a whole result too.
        return isRecord(answer.result) ? { ...answer, result: { ...answer.result, resultType: "complete" } } : answer;
      } catch (error) {
        return refuse(error);
      }
    });
  }
}
