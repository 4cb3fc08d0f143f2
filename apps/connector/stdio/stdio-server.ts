import { randomUUID } from "node:crypto";
import { isRecord, type Json } from "#core";
import { type Exchange, Refused, type Server } from "../exchange.ts";
import type { StdioEntry } from "../file/read.ts";
import { type Message, metaOf } from "../message.ts";
import type { Processes } from "./processes.ts";
import { CLIENT_CAPABILITIES, MODERN, type ServerProcess } from "./server-process.ts";
import type { Session } from "./sessions.ts";

const UNSUPPORTED_REVISION = -32022;

/** Since 2026 roots come with each request. They would name folders, which only the file may do. */
function withoutRoots(params: Json = {}): Json {
  const { [CLIENT_CAPABILITIES]: declared } = metaOf(params);
  if (isRecord(declared)) declared.roots = undefined;
  for (const answer of Object.values(isRecord(params.inputResponses) ? params.inputResponses : {}))
    if (isRecord(answer) && "roots" in answer) answer.roots = [];
  return params;
}

/** Makes a stdio server look like a Streamable HTTP server of the same era. */
export class StdioServer implements Server {
  constructor(
    private readonly entry: StdioEntry,
    private readonly processes: Processes,
    private readonly instance: string,
  ) {}

  async handle(exchange: Exchange, message?: Message): Promise<void> {
    const { member } = exchange.request;
    const sessionId = exchange.header("mcp-session-id");
    const running = this.processes.running(this.entry, member);
    if (sessionId !== undefined) {
      // A session ends with its process, because what an approval was given for may have been in its memory.
      const session = running?.sessions.use(sessionId, member);
      return running && session ? this.#inSession(running, session, exchange, message) : exchange.lostSession();
    }
    if (!message) return exchange.status(405);
    if (!message.method || message.id === undefined) return exchange.status(202);
    const started = running ?? (await this.processes.start(this.entry, member));
    if (!started.child.takesInput) throw new Refused("The server has just ended. Try again.");
    if (!exchange.isOver) this.#withoutSession(started, exchange, message);
  }

  #withoutSession(running: ServerProcess, exchange: Exchange, { id, method, params }: Message): void {
    const { initialized } = running;
    running.usedAt = Date.now();
    if (!initialized && method !== "initialize")
      running.calls.start(exchange, { id, method, params: withoutRoots(params) });
    else if (initialized && method === "initialize") {
      const sessionId = `${this.instance}.${randomUUID()}`;
      running.sessions.open(sessionId, exchange.request.member);
      exchange.answer({ id, result: initialized }, 200, { "mcp-session-id": sessionId });
    } else {
      const data = { supported: [initialized?.protocolVersion ?? MODERN] };
      exchange.onUnsent?.();
      exchange.answer(
        { id, error: { code: UNSUPPORTED_REVISION, message: "Unsupported protocol version", data } },
        400,
      );
    }
  }

  #inSession(running: ServerProcess, session: Session, exchange: Exchange, message?: Message): void {
    const { calls, sessions } = running;
    if (message) running.usedAt = session.usedAt;
    const { id, method, params } = message ?? {};
    if (exchange.request.method === "GET") sessions.listen(session, exchange);
    else if (!message) {
      sessions.end(session);
      exchange.status(200);
    } else if (!method || id === undefined) {
      if (!method) calls.answer(session.id, message);
      else if (method === "notifications/cancelled") calls.cancel(session.id, params?.requestId);
      exchange.status(202);
    } else if (method === "initialize") throw new Refused("The session is open already.");
    else if (method === "ping" || method === "resources/unsubscribe") {
      if (method !== "ping") sessions.unsubscribe(session, params?.uri);
      exchange.answer({ id, result: {} });
    } else {
      if (method === "resources/subscribe") session.uris.add(params?.uri);
      calls.start(exchange, message, session.id);
    }
  }
}
