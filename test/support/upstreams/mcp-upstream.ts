import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Server as LegacyServer } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler, MissingRequiredClientCapabilityError, Server } from "@modelcontextprotocol/server";
import { declaresTasksExtension, InMemoryTaskStore, TASKS_EXTENSION_ID } from "@modelcontextprotocol/server/ext/tasks";
import { z } from "zod";
import { MODERN } from "../members/hosts.ts";

export const SSE = "2024-11-05";
/** A server that speaks 2026, and 2025 with sessions, at one address. */
export const BOTH = "both";

const INFO = { name: "test-upstream", version: "1.0.0" };
const capabilities = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

const TASKS = { extensions: { [TASKS_EXTENSION_ID]: {} } };

export const said = (text: string) => ({ content: [{ type: "text", text }] });
export const rpcError = (code: number, message: string, data?) => Object.assign(new Error(message), { code, data });
export const form = (message: string, properties = { name: { type: "string" } }) => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties } },
});
export const sample = (text: string) => ({
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: { type: "text", text } }], maxTokens: 100 },
});
/** Goes out as a bare JSON number with these digits, which the SDK's `JSON.stringify` could not write. */
export const long = (digits: string) => `#${digits}#`;
export const ROOTS = { method: "roots/list", params: {} };

/** The spaces keep any stated length true. */
function writeLongIntegers(response) {
  for (const name of ["write", "end"]) {
    const original = response[name].bind(response);
    response[name] = (chunk, ...rest) => {
      if (typeof chunk !== "string" && !(chunk instanceof Uint8Array)) return original(chunk, ...rest);
      const bytes = Buffer.from(chunk).toString("latin1");
      return original(Buffer.from(bytes.replace(/"#(-?\d+)#"/g, "  $1  "), "latin1"), ...rest);
    };
  }
}

/**
 * An MCP server on loopback, made with the official SDK of its `era`: MODERN, LEGACY, SSE or BOTH.
 *
 * `tools` and `prompts` map a name to its definition with `run(args, call)`, and `resources` a URI to its definition
 * with `text` or `blob`. All three may be changed while it runs. `methods` replaces the handler of a method, and
 * `intercept(request, response, body)` takes an HTTP request by giving true.
 *
 * A `call` has `meta`, `headers`, `signal`, `progress(done, total)`, `log(level, data)` and `ask(questions, state)`.
 * Before 2026 it also has `session`, an object that lasts as long as the session and holds its `id`, and the SDK's `server`.
 * With `hasTasks`, a 2026 `call` has `takesTasks`, and `task(work)`, which runs `work(handle)` as a task.
 */
export class McpUpstream {
  era = MODERN;
  tools = {};
  prompts = {};
  resources = {};
  templates = [];
  methods = {};
  intercept;
  hasTasks = false;
  tasks = new InMemoryTaskStore();
  /** The status for a session that it does not know. The specification says 404, and many servers send 400. */
  forgotten = 404;
  url: string;
  /** Every message that was posted, with the request's `headers` and its body as `text`. */
  received = [];
  sessions = new Map();
  /** The responses that are still open. */
  open = new Set();
  #http;
  #modern;

  static async start(options = {}) {
    const upstream = Object.assign(new McpUpstream(), options);
    await upstream.listen();
    return upstream;
  }

  async listen() {
    this.#modern = createMcpHandler(() => this.#modernServer(), { legacy: "reject" });
    this.#http = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));
    await once(this.#http.listen(this.url ? new URL(this.url).port : 0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#http.address().port}/mcp`;
  }

  /** Forgets every session. `listen` starts it again at the same address. */
  async stop() {
    this.sessions.clear();
    this.tasks.close();
    if (!this.#http.listening) return;
    this.#http.close().closeAllConnections();
    await Promise.all([once(this.#http, "close"), this.#modern.close()]);
  }

  /** The calls of one tool that arrived. */
  calls(name: string) {
    return this.received.filter(({ method, params }) => method === "tools/call" && params.name === name);
  }

  /** Says that the list of `tools`, `prompts` or `resources` changed. */
  announce(list: string) {
    this.#modern.notify[`${list}Changed`]();
    for (const { server } of this.sessions.values())
      server.notification({ method: `notifications/${list}/list_changed` }).catch(() => {});
  }

  update(uri: string) {
    this.#modern.notify.resourceUpdated(uri);
    for (const { server, watched } of this.sessions.values())
      if (watched.has(uri)) server.sendResourceUpdated({ uri }).catch(() => {});
  }

  #handlers() {
    const listed = (all, key = "name") =>
      Object.entries(all).map(([name, { run, text, blob, ...rest }]) => ({ name, [key]: name, ...rest }));
    const run =
      (kind: string) =>
      ({ name, arguments: args = {} }, call) => {
        if (!this[kind][name]) throw rpcError(-32602, `Unknown name ${name}`);
        return this[kind][name].run(args, call);
      };
    return {
      "tools/list": () => ({
        tools: listed(this.tools).map((tool) => ({ description: tool.name, inputSchema: { type: "object" }, ...tool })),
      }),
      "tools/call": run("tools"),
      "prompts/list": () => ({ prompts: listed(this.prompts) }),
      "prompts/get": run("prompts"),
      "resources/list": () => ({ resources: listed(this.resources, "uri") }),
      "resources/templates/list": () => ({ resourceTemplates: this.templates.map(({ read, ...rest }) => rest) }),
      "resources/read": ({ uri }) => {
        const found = this.resources[uri] ?? this.templates.map(({ read }) => read?.(uri)).find(Boolean);
        if (!found) throw rpcError(-32602, "Resource not found", { uri });
        return { contents: [{ uri, mimeType: found.mimeType, text: found.text, blob: found.blob }] };
      },
      "completion/complete": ({ ref, argument }) => ({
        completion: { values: [`${argument.value} of ${ref.uri ?? ref.name}`] },
      }),
      ...this.methods,
    };
  }

  #call(meta, notify, rest) {
    const { progressToken } = meta;
    const progress = async (progress: number, total: number) =>
      progressToken !== undefined &&
      notify({ method: "notifications/progress", params: { progressToken, progress, total } });
    return { meta, progress, tell: notify, ...rest };
  }

  async #startTask(isDeclared: boolean, work) {
    if (!isDeclared) throw new MissingRequiredClientCapabilityError({ requiredCapabilities: TASKS });
    const task = await this.tasks.create({ ttlMs: 600_000, pollIntervalMs: 100 });
    const handle = this.tasks.handle(task.taskId);
    (async () => work(handle))().then(handle.complete, ({ code = -32603, message }) => handle.fail({ code, message }));
    return { resultType: "task", ...task };
  }

  #serveTasks(server) {
    for (const action of ["get", "update", "cancel"]) {
      server.setRequestHandler(
        `tasks/${action}`,
        { params: z.object({ taskId: z.string() }) },
        async ({ taskId }, context) => {
          if (!declaresTasksExtension(context))
            throw new MissingRequiredClientCapabilityError({ requiredCapabilities: TASKS });
          const found = await this.tasks[action](
            taskId,
            action === "update" ? context.mcpReq.inputResponses : undefined,
          );
          if (!found) throw rpcError(-32602, "Task not found");
          return action === "get" ? found : {};
        },
      );
    }
  }

  #modernServer() {
    const server = new Server(INFO, { capabilities: { ...capabilities, ...(this.hasTasks && TASKS) } });
    if (this.hasTasks) this.#serveTasks(server);
    for (const [method, handle] of Object.entries(this.#handlers())) {
      server.setRequestHandler(method, async ({ params = {} }, { mcpReq, http }) => {
        const takesTasks = declaresTasksExtension({ mcpReq });
        const call = this.#call({ ...mcpReq._meta, ...mcpReq.envelope }, mcpReq.notify, {
          headers: Object.fromEntries(http?.req?.headers ?? []),
          signal: mcpReq.signal,
          state: mcpReq.requestState(),
          log: mcpReq.log,
          takesTasks,
          task: (work) => this.#startTask(takesTasks, work),
          async ask(inputRequests, requestState?: string) {
            const answered = Object.keys(inputRequests).every((key) => mcpReq.inputResponses?.[key]);
            if (answered && mcpReq.requestState() === requestState) return mcpReq.inputResponses;
            throw { resultType: "input_required", inputRequests, requestState };
          },
        });
        try {
          return await handle(params, call);
        } catch (thrown) {
          if (thrown.resultType) return thrown;
          throw thrown;
        }
      });
    }
    return server;
  }

  async #beginSession(transport, id: string) {
    const server = new LegacyServer(INFO, { capabilities });
    const watched = new Set();
    const session = { id };
    server.fallbackRequestHandler = async ({ method, params = {} }, extra) => {
      if (method.endsWith("subscribe")) {
        watched[method === "resources/subscribe" ? "add" : "delete"](params.uri);
        return {};
      }
      const handle = this.#handlers()[method];
      if (!handle) throw rpcError(-32601, "Method not found");
      const call = this.#call(params._meta ?? {}, extra.sendNotification, {
        headers: extra.requestInfo?.headers,
        signal: extra.signal,
        session,
        server,
        log: (level, data) => extra.sendNotification({ method: "notifications/message", params: { level, data } }),
        async ask(questions) {
          const asked = Object.entries(questions).map(async ([key, one]) => [
            key,
            await extra.sendRequest(one, z.any()),
          ]);
          return Object.fromEntries(await Promise.all(asked));
        },
      });
      return handle(params, call);
    };
    server.onclose = () => this.sessions.delete(id);
    this.sessions.set(id, { server, transport, watched });
    await server.connect(transport);
  }

  async #serve(request, response) {
    const { method, headers } = request;
    const posted = method === "POST" ? await text(request) : undefined;
    const body = posted && JSON.parse(posted);
    if (body) this.received.push({ ...body, headers, text: posted });
    writeLongIntegers(response);
    this.open.add(response.on("close", () => this.open.delete(response)));
    if (await this.intercept?.(request, response, body)) return;

    if (this.era === MODERN || (this.era === BOTH && headers["mcp-protocol-version"] === MODERN)) {
      const gone = new AbortController();
      response.on("close", () => gone.abort());
      const asked = new Request(this.url, { method, headers, signal: gone.signal });
      const answer = await this.#modern.fetch(asked, { parsedBody: body });
      response.writeHead(answer.status, Object.fromEntries(answer.headers));
      return answer.body ? Readable.fromWeb(answer.body).pipe(response) : response.end();
    }
    if (this.era === SSE && method === "GET") {
      const transport = new SSEServerTransport("/messages", response);
      return this.#beginSession(transport, transport.sessionId);
    }
    let id = headers["mcp-session-id"] ?? new URL(request.url, this.url).searchParams.get("sessionId");
    if (this.era !== SSE && body?.method === "initialize") {
      id = randomUUID();
      await this.#beginSession(new StreamableHTTPServerTransport({ sessionIdGenerator: () => id }), id);
    }
    const transport = this.sessions.get(id)?.transport;
    if (!transport) return response.writeHead(id ? this.forgotten : this.era === SSE ? 404 : 400).end();
    return transport[this.era === SSE ? "handlePostMessage" : "handleRequest"](request, response, body);
  }
}
