import { isSpecType } from "@modelcontextprotocol/client";
import {
  checkDepth,
  type Json,
  MAX_DISCOVERY_SECONDS,
  MAX_UPSTREAM_BYTES,
  MAX_UPSTREAM_DEPTH,
  MAX_UPSTREAM_LIST_ITEMS,
  Refusal,
  TASK_RETRY_MS,
  toolInputDigest,
} from "#core";
import { type Attempt, NotSent, type Reply } from "#invoke";
import { changeInPieces } from "#threads";
import { withBigIntegers } from "../big-integers.ts";
import { approvedIn } from "../credentials/approval-statement.ts";
import type { McpDriver, ServiceClient } from "../driver.ts";
import { ownUri } from "../uris.ts";
import { converse, type Request } from "./converse.ts";
import { withDeadline } from "./deadline.ts";
import { discover } from "./discover.ts";
import { exposedItem, ownParams, tidiedItem } from "./exposed.ts";
import { describe } from "./failures.ts";
import { fitted } from "./integers.ts";
import { itemsOf } from "./listing.ts";
import { paramHeaders } from "./param-headers.ts";
import { Pool } from "./pool.ts";
import { type Resumable, UpstreamSession } from "./session.ts";
import { ServerTask, startedTask } from "./tasks.ts";
import { withValidSchemas } from "./tool-schemas.ts";
import type { Upstream } from "./upstream.ts";

function refuse(failure: unknown): never {
  throw failure instanceof Refusal ? failure : new NotSent(describe(failure));
}

/** Replaces a result that is nested deeply enough to exhaust the stack, keeping whether the call failed. */
async function passable(tenantId: string, result: Json): Promise<Json> {
  try {
    return await changeInPieces(tenantId, result, (part, depth) => {
      checkDepth(part, Math.max(0, MAX_UPSTREAM_DEPTH - depth));
      return part;
    });
  } catch {
    const text = `The server answered, but its result is nested more than ${MAX_UPSTREAM_DEPTH} levels deep, and is left out.`;
    return { content: [{ type: "text", text }], isError: result.isError === true };
  }
}

async function answerTo(
  upstream: Upstream,
  client: ServiceClient,
  request: Request,
  attempt: Attempt,
): Promise<Omit<Reply, "failed">> {
  const { about } = attempt;
  if (about) {
    const task = new ServerTask(upstream, client, about.taskId);
    return withDeadline(TASK_RETRY_MS, [], (signal) => task.ask(about, signal));
  }
  const output = await converse(upstream, client, request, attempt);
  return output.resultType === "task" ? { output: {}, task: startedTask(output) } : { output };
}

/** A list that is too long is cut short, and an entry that hosts would choke on is left out. */
async function resourcesOf(session: UpstreamSession, namespace: string, signal: AbortSignal): Promise<Json[]> {
  if (!session.capabilities.resources) return [];
  const found = new Map<string, Json>();
  let size = 0;
  for await (const listed of itemsOf(session, "resources", signal)) {
    const item = tidiedItem(listed);
    if (!isSpecType.Resource(item)) continue;
    size += JSON.stringify(item).length;
    if (found.size >= MAX_UPSTREAM_LIST_ITEMS || size > MAX_UPSTREAM_BYTES) break;
    found.set(item.uri, exposedItem(namespace, item) as Json);
  }
  return [...found.values()];
}

/** MCP servers over Streamable HTTP of either era, or over the older SSE transport. */
export function mcpDriver(): McpDriver {
  const pool = new Pool();
  return {
    adapt: withValidSchemas,

    async call(client, { key, inputSchema, outputSchema }, input, attempt) {
      const headers = paramHeaders(inputSchema, input);
      const params = { name: key, arguments: withBigIntegers(inputSchema, input) };
      const approved = approvedIn(attempt, key);
      if (approved) approved.input = toolInputDigest(params.arguments);
      const request = { method: "tools/call", params, headers, approved };
      const { output, task } = await pool.with(client, (upstream) => answerTo(upstream, client, request, attempt));
      // A tool whose output is an object can only mean by null that it has none.
      if (output.structuredContent === null && outputSchema?.type === "object") delete output.structuredContent;
      const result = await passable(client.tenantId, output);
      return { output: await fitted(client.tenantId, outputSchema, result), failed: output.isError === true, task };
    },

    preview: (url, { key }, input) => ({ url, method: "tools/call", params: { name: key, arguments: input } }),

    discover: (client) =>
      pool.with(client, async (upstream) => {
        // A new session, because many servers fix their lists when one begins.
        const session = await UpstreamSession.open(() => upstream.client);
        return withDeadline(MAX_DISCOVERY_SECONDS * 1000, [], (signal) => discover(session, signal))
          .catch(refuse)
          .finally(() => upstream.adopt(session));
      }),

    listResources: (client, signal) =>
      pool
        .with(client, (upstream) =>
          upstream.read(signal, "shared", (one) => resourcesOf(one, client.namespace, signal)),
        )
        .catch(refuse),

    async request(client, method, params, channel) {
      const request = { method, params: ownParams(client.namespace, params) };
      return pool.with(client, (upstream) => converse(upstream, client, request, { read: true, channel }));
    },

    watch(client, uri, changed) {
      const own = uri === undefined ? undefined : ownUri(client.namespace, uri);
      if (uri !== undefined && own === undefined) return () => {};
      const { upstream, release } = pool.hold(client);
      const stop = upstream.watches.add(own, changed);
      return () => {
        stop();
        release();
      };
    },

    checkSession: (client, older) =>
      pool.with(client, async (upstream) => (older ? await upstream.inOlderEra(true) : upstream).check()),

    endSession: (client, state) => UpstreamSession.resume(() => client, state as Resumable).discard(),

    discardSessions: (tenantId, provider) => pool.discard(tenantId, provider),
    close: () => pool.close(),
  };
}
