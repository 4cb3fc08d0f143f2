import { randomInt } from "node:crypto";
import {
  type JSONRPCMessage,
  type JSONRPCNotification,
  type JSONRPCRequest,
  ProtocolErrorCode,
} from "@modelcontextprotocol/client";
import { stringify } from "lossless-json";
import { type Question, UpstreamError } from "#catalog";
import { JSON_PIECE_CHARS, type Json, UPSTREAM_CONNECT_MS } from "#core";
import { NotSent, OutcomeLost, SessionRefused } from "#invoke";
import type { Approved, ServiceClient } from "../driver.ts";
import { reasonOf } from "./deadline.ts";
import { failureOf } from "./failures.ts";
import type { Forwarding } from "./forwarding.ts";
import { messagesIn, messagesInLong } from "./messages.ts";
import { standardHeaders } from "./param-headers.ts";
import { declined } from "./questions.ts";
import { SseTransport } from "./sse.ts";
import { StreamableTransport } from "./streamable.ts";
import { LINGER_MS, type Transport, type TransportEvents } from "./transport.ts";

/** `modern` is Streamable HTTP of 2026, `legacy` that of 2025 with its sessions, and `sse` the transport of 2024. */
export type Dialect = "modern" | "legacy" | "sse";

export interface CallListener {
  hear(method: string, params: Json): void;
  /** Answers a server's question. Undefined refuses it. */
  answer(question: Question): Promise<Json | undefined>;
}

export interface RequestOptions {
  signal: AbortSignal;
  headers?: Record<string, string> | undefined;
  approved?: Approved | undefined;
  /** Receives the notifications and questions that the server sends before the result. */
  peer?: CallListener | undefined;
  /** The request may have an effect, so a failure counts as `NotSent` only with proof. */
  write?: boolean;
  /** Whether a read that failed may start over in a new session. By default it may. */
  mayRepeat?(): boolean;
}

interface Pending {
  method: string;
  peer: CallListener | undefined;
  settle(outcome: Json | Error): void;
}

/** Where a message came from: a request's own response, the session's stream, or another replica's forwarding. */
type Source = Pending | "stream" | "forwarded";

const ignore = (): void => {};

/** `JSON.stringify` is tried first because it is faster. It throws on a bigint. */
function textOf(message: Json): string {
  try {
    return JSON.stringify(message);
  } catch {
    return stringify(message) as string;
  }
}

/**
 * JSON-RPC with one server. The SDK's `Client` is not used: it compiles the server's schemas, caches results, retries
 * calls, and does not say whether a failed call was sent.
 */
export class JsonRpcConnection {
  /** It takes no more requests. */
  ended = false;
  onend = ignore;
  /** Set while other replicas share the session, which then outlives this connection. */
  forwarding: Forwarding | undefined;
  readonly transport: Transport;
  readonly #pending = new Map<unknown, Pending>();
  #lastId: number;
  #closed = false;
  /** Set while a long text is parsed. What came after it waits, so that all is handled in order. */
  #backlog: Promise<void> | undefined;

  constructor(
    private readonly client: () => ServiceClient,
    private readonly dialect: Dialect,
    private readonly onnotification: CallListener["hear"],
    resumed = false,
  ) {
    // An id must be unique in its session, whichever replica sends it. Some servers hold it in 32 bits.
    // Since 2026 each request has a connection of its own, and the next round of a call must still have another id.
    this.#lastId = resumed || dialect === "modern" ? randomInt(2 ** 24, 2 ** 31 - 2 ** 24) : 0;
    const events: TransportEvents = {
      text: (text) => this.#take(text, "stream"),
      lost: () => this.#inOrder(() => this.end()),
      closed: () => this.#inOrder(() => this.close()),
    };
    this.transport =
      dialect === "sse"
        ? new SseTransport(client, events)
        : new StreamableTransport(client, dialect === "modern", events);
  }

  /** Rejects with `NotSent`, `OutcomeLost` or `UpstreamError`. */
  request(
    method: string,
    params: Json,
    { signal, headers, approved, peer, write = false }: RequestOptions,
  ): Promise<Json> {
    if (this.ended) return Promise.reject(new SessionRefused("The server ended the session."));
    if (signal.aborted) return Promise.reject(new NotSent(`Nothing was sent to the server: ${reasonOf(signal)}.`));
    const id = ++this.#lastId;
    const modern = this.dialect === "modern";
    const hadSessionId = this.dialect === "legacy" && this.transport.address !== undefined;
    const stream = new AbortController();
    let streaming = true;
    let linger: NodeJS.Timeout | undefined;
    let room: AbortController | undefined;
    const makeRoom = async (): Promise<void> => {
      if (room || !this.#pending.has(id)) return;
      room = new AbortController();
      await this.client().makeRoom(room.signal, !write);
    };
    return new Promise((resolve, reject) => {
      const body = textOf({ jsonrpc: "2.0", id, method, params });
      const settle = (outcome: Json | Error): void => {
        if (!this.#pending.delete(id)) return;
        signal.removeEventListener("abort", cancel);
        room?.abort();
        if (streaming) linger = setTimeout(() => stream.abort(), LINGER_MS).unref();
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
        if (this.ended) this.end();
      };
      const cancel = (): void => {
        // Since 2026, closing the request's stream is what cancels it.
        if (!modern) this.notify("notifications/cancelled", { requestId: id }).catch(ignore);
        stream.abort();
        settle(new OutcomeLost(`The server gave no result: ${reasonOf(signal)}.`));
      };
      const fail = (cause?: unknown): void =>
        this.#inOrder(() => {
          if (this.#pending.has(id)) settle(failureOf(cause, { id, write, inSession: !modern, hadSessionId }));
        });
      const pending = { method, peer, settle };
      const onText = (text: string): void => this.#take(text, pending);
      const isAnswered = async (): Promise<boolean> => {
        await this.#backlog;
        return !this.#pending.has(id);
      };
      this.#pending.set(id, pending);
      signal.addEventListener("abort", cancel);
      this.transport
        .send(body, {
          ...{ signal: stream.signal, repeatable: !write, approved, onText, makeRoom, isAnswered, onEnd: fail },
          headers: { ...headers, ...(modern && standardHeaders(method, params)) },
        })
        .catch(fail)
        .then(() => {
          streaming = false;
          clearTimeout(linger);
        });
      this.#collect();
    });
  }

  notify(method: string, params?: Json): Promise<void> {
    return this.#tell({ method, params });
  }

  async listen(): Promise<void> {
    await this.transport.listen();
    this.#collect();
  }

  /** Closes once the requests that are under way have their answers. */
  end(): void {
    if (!this.ended) {
      this.ended = true;
      this.onend();
    }
    if (this.#pending.size === 0) this.close();
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.end();
    for (const { settle } of this.#pending.values()) settle(new OutcomeLost("The connection to the server was lost."));
    this.transport.close(this.forwarding !== undefined);
  }

  #tell(message: Json): Promise<void> {
    const sending = { signal: AbortSignal.timeout(UPSTREAM_CONNECT_MS), repeatable: "method" in message };
    return this.transport.send(JSON.stringify({ jsonrpc: "2.0", ...message }), sending);
  }

  #peers(): CallListener[] {
    return [...this.#pending.values()].flatMap(({ peer }) => peer ?? []);
  }

  #collect(): void {
    if (!this.transport.streamIsElsewhere) return;
    const collector = {
      awaited: () => [...this.#pending.keys()] as number[],
      hasCall: () => this.#peers().length > 0,
      take: (text: string) => this.#take(text, "forwarded"),
      ended: () => this.#inOrder(() => this.close()),
    };
    void this.forwarding?.collect(collector, this.dialect === "sse");
  }

  #inOrder(work: () => void): void {
    if (this.#backlog) this.#addToBacklog(work);
    else work();
  }

  #addToBacklog(work: () => void | Promise<void>): void {
    const backlog = Promise.resolve(this.#backlog)
      .then(work)
      .catch(ignore)
      .then(() => {
        if (this.#backlog === backlog) this.#backlog = undefined;
      });
    this.#backlog = backlog;
  }

  #take(text: string, source: Source): void {
    const isExact = (id: unknown): boolean => ["tools/call", "tasks/get"].includes(this.#pending.get(id)?.method ?? "");
    const handle = (messages: JSONRPCMessage[]): void => this.#handle(messages, text, source);
    if (text.length <= JSON_PIECE_CHARS) this.#inOrder(() => handle(messagesIn(text, isExact)));
    else this.#addToBacklog(() => messagesInLong(this.client().tenantId, text, isExact).then(handle));
  }

  #handle(messages: JSONRPCMessage[], text: string, source: Source): void {
    const forwarding = source === "stream" ? this.forwarding : undefined;
    for (const message of messages) {
      if ("method" in message) {
        this.#receive(message, source, forwarding);
        continue;
      }
      const pending = this.#pending.get(message.id);
      if (pending) pending.settle("result" in message ? message.result : new UpstreamError({ error: message.error }));
      else if (typeof message.id === "number") void forwarding?.pass(text, message.id);
    }
  }

  /** Only a message on a request's own response is tied to a call. Any other is assumed to be for the newest call. */
  #receive(message: JSONRPCRequest | JSONRPCNotification, source: Source, forwarding: Forwarding | undefined): void {
    const { method, params } = message;
    const peers = typeof source === "object" ? [source.peer] : this.#peers();
    const peer = peers.at(-1);
    if ("id" in message) this.#answer(message, peer, forwarding).catch(ignore);
    else if (method !== "notifications/progress") {
      this.onnotification(method, params ?? {});
      peer?.hear(method, params ?? {});
    } else if (!peer) void forwarding?.pass(JSON.stringify(message));
    // Progress goes to every call, and each picks out its own by the token.
    else for (const one of peers) one?.hear(method, params ?? {});
  }

  async #answer(message: JSONRPCRequest, peer?: CallListener, forwarding?: Forwarding): Promise<void> {
    const { id, method, params } = message;
    if (method === "ping") return this.#tell({ id, result: {} });
    if (!peer && (await forwarding?.offer(JSON.stringify(message)))) return;
    const result = peer ? await peer.answer({ method, params }).catch(() => undefined) : declined({ method });
    const error = { code: ProtocolErrorCode.MethodNotFound, message: "The host did not answer this request." };
    await this.#tell(result ? { id, result } : { id, error });
  }
}
