import { type Json, MAX_SERVER_START_SECONDS, VERSION } from "#core";
import { Refused } from "../exchange.ts";
import type { StdioEntry } from "../file/read.ts";
import type { Log } from "../log.ts";
import type { Message } from "../message.ts";
import { Calls } from "./calls.ts";
import { Child } from "./child.ts";
import { Sessions } from "./sessions.ts";

export const MODERN = "2026-07-28";
export const CLIENT_CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";

const clientInfo = { name: "countersign", title: "Countersign", version: VERSION };
/** What the gateway declares, but for roots: the filesystem server would take them in place of the file's folders. */
const capabilities = { elicitation: { form: {}, url: {} }, sampling: { tools: {} } };

/** One running MCP server. A process speaks one era for life, so the connector opens it once, for all sessions. */
export class ServerProcess {
  readonly child: Child;
  readonly calls = new Calls((message) => this.child.send(message));
  readonly sessions = new Sessions((uri) =>
    this.child.send({ id: this.calls.nextId(), method: "resources/unsubscribe", params: { uri } }),
  );
  readonly ready: Promise<void>;
  isReady = false;
  /** Its answer to `initialize`. A server that speaks only 2026 has none. */
  initialized: Json | undefined;
  usedAt = Date.now();
  /** Whether the connector chose to end it. */
  isStopped = false;
  #awaited: { id: number; settle(answer: Message): void } | undefined;

  constructor(entry: StdioEntry, member: string, log: Log) {
    this.child = new Child(entry, member, log, {
      unreadable: (id) => this.calls.cut(id),
      message: (message) => {
        try {
          if (!message.method && this.#awaited && message.id === this.#awaited.id) this.#awaited.settle(message);
          else if (!this.calls.hear(message)) this.sessions.tell(message);
        } catch (error) {
          // JSON can be nested too deeply to be written again.
          log(`A message is left out. ${(error as Error).message}`);
          if (!message.method) this.calls.cut(message.id);
        }
      },
    });
    const ended = this.child.ended.then((how) => {
      this.calls.cutAll();
      this.sessions.endAll();
      throw new Refused(`The server ${how}. The connector's log says more.`);
    });
    const late = setTimeout(() => {
      log(`It did not answer within ${MAX_SERVER_START_SECONDS} seconds of its start.`);
      this.child.stop();
    }, MAX_SERVER_START_SECONDS * 1000).unref();
    this.ready = Promise.race([this.#open(), ended]).finally(() => clearTimeout(late));
  }

  stop(): void {
    this.isStopped = true;
    this.child.stop();
  }

  /** `initialize` goes first, because some older servers exit on a request that they do not know. */
  async #open(): Promise<void> {
    const { result } = await this.#ask("initialize", { protocolVersion: "2025-11-25", capabilities, clientInfo });
    if (result) this.child.send({ method: "notifications/initialized" });
    else {
      const _meta = {
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientInfo": clientInfo,
        [CLIENT_CAPABILITIES]: capabilities,
      };
      if (!(await this.#ask("server/discover", { _meta })).result) {
        this.child.stop();
        throw new Refused("The server refused both initialize and server/discover.");
      }
    }
    this.initialized = result;
    this.isReady = true;
    this.usedAt = Date.now();
  }

  #ask(method: string, params: Json): Promise<Message> {
    const id = this.calls.nextId();
    this.child.send({ id, method, params });
    return new Promise((settle) => {
      this.#awaited = { id, settle };
    });
  }
}
