import { vi } from "vitest";
import { modernRequest, post } from "./hosts.ts";

const CAPABILITIES = { elicitation: {}, extensions: { "io.modelcontextprotocol/tasks": {} } };

/** A 2026 host that declares tasks. Each method gives the JSON-RPC result, or `{error}`. */
export function taskHost(member, base?: string, capabilities: object = CAPABILITIES) {
  async function send(method: string, params) {
    const request = modernRequest(method, {
      ...params,
      _meta: { "io.modelcontextprotocol/clientCapabilities": capabilities },
    });
    const { result, error } = await (await post(member.mcpUrl(base), await member.hostToken(), request)).json();
    return result ?? { error };
  }
  const get = (taskId: string) => send("tasks/get", { taskId });
  return {
    send,
    get,
    call: (name: string, args = {}) => send("tools/call", { name, arguments: args }),
    update: (taskId: string, inputResponses) => send("tasks/update", { taskId, inputResponses }),
    cancel: (taskId: string) => send("tasks/cancel", { taskId }),
    /** Polls until the task is no longer in one of these states. */
    after: (taskId: string, ...states: string[]) =>
      vi.waitUntil(
        async () => {
          const task = await get(taskId);
          return !["working", ...states].includes(task.status) && task;
        },
        { timeout: 15_000 },
      ),
  };
}
