import { randomUUID } from "node:crypto";
import { WebSocket } from "ws";
import { ConnectorFrame, type GatewayFrame, TOKEN_REVOKED } from "#api";
import {
  CONNECTOR_HEARTBEAT_SECONDS,
  CONNECTOR_SILENCE_SECONDS,
  MAX_LINK_BACKLOG_BYTES,
  MAX_LINK_EXCHANGES,
  MAX_SPEC_BYTES,
} from "#core";
import { FrameSocket } from "#outbound";
import { type AnswerFrame, type Carrier, charsIn, isLast, type LinkRequest } from "./exchange.ts";
import type { Pace } from "./pace.ts";
import type { Hello } from "./presence.ts";

/** RFC 6455 §7.4, and IANA's registry. */
export const CLOSE = { normal: 1000, policy: 1008, restart: 1012, later: 1013 } as const;

const SILENT_BEATS = CONNECTOR_SILENCE_SECONDS / CONNECTOR_HEARTBEAT_SECONDS;
const MAX_PINGS_PER_BEAT = 100;
const CLOSING_MS = 2_000;
/** No call reads more than this, even as base64. */
const MAX_ANSWER_CHARS = 2 * MAX_SPEC_BYTES;

interface Exchange {
  hear(frame: AnswerFrame): void;
  isSent: boolean;
  /** An MCP server's stream of notices. It never ends, and its reader opens it again. */
  isStream: boolean;
  beganBeforeDrain: boolean;
  chars: number;
}

export interface LinkEvents {
  isStanding(): Promise<boolean>;
  hello(hello: Hello): void;
  /** The connector has answered a heartbeat. */
  heard(): void;
  /** `mayReturn` is false if the connector stopped, or must. */
  ended(mayReturn: boolean): void;
}

const isForNotices = ({ method, headers }: LinkRequest): boolean =>
  method === "GET" ? headers.accept === "text/event-stream" : headers["mcp-method"] === "subscriptions/listen";

/** An answer to a server's question, or a notification. A call that is under way may depend on it. */
function belongsToCall({ path, text }: LinkRequest): boolean {
  if (path !== "" || !text) return false;
  try {
    const { id, method } = JSON.parse(text);
    return id === undefined || method === undefined;
  } catch {
    return false;
  }
}

/** The gateway's end of one WebSocket, and the exchanges on it. */
export class Link implements Carrier {
  readonly id = randomUUID();
  isEnded = false;
  readonly #frames: FrameSocket<ConnectorFrame, GatewayFrame>;
  readonly #open = new Map<number, Exchange>();
  readonly #heartbeat: NodeJS.Timeout;
  #lastId = 0;
  #hasHello = false;
  #isWelcome = false;
  #isDraining = false;
  // Beats are counted and not timed, so that a replica which was frozen does not blame the connector.
  #silentBeats = 0;
  #pings = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly pace: Pace,
    private readonly events: LinkEvents,
  ) {
    const measured = pace.measure(socket);
    this.#frames = new FrameSocket(socket, ConnectorFrame, (frame) => this.#take(frame));
    measured();
    const countPing = (): void => {
      if (++this.#pings > MAX_PINGS_PER_BEAT) socket.terminate();
    };
    let isAsked = false;
    socket.on("ping", countPing).on("pong", () => {
      countPing();
      if (!isAsked || !this.#hasHello || this.isEnded) return;
      [isAsked, this.#silentBeats] = [false, 0];
      events.heard();
    });
    // ws closes the socket after an error, but waits long for a peer that does not answer.
    socket.on("error", () => this.close(CLOSE.policy, "A message was not valid."));
    // A proxy closes with any code, so only `bye` says that the connector has stopped.
    socket.on("close", () => this.#end(true));
    this.#heartbeat = setInterval(() => {
      if (++this.#silentBeats > SILENT_BEATS) return this.close(CLOSE.policy, "Nothing was heard for too long.");
      [isAsked, this.#pings] = [true, 0];
      socket.ping();
    }, CONNECTOR_HEARTBEAT_SECONDS * 1000).unref();
  }

  welcome(welcome: Omit<Extract<GatewayFrame, { type: "welcome" }>, "type">): void {
    this.#isWelcome = true;
    this.#frames.send({ type: "welcome", ...welcome });
  }

  open(request: LinkRequest, hear: Exchange["hear"]): () => void {
    const id = ++this.#lastId;
    const isStream = isForNotices(request);
    const exchange = { hear, isSent: false, isStream, beganBeforeDrain: !this.#isDraining, chars: 0 };
    const isFull = this.#open.size >= MAX_LINK_EXCHANGES;
    // A draining link takes new calls only while older ones keep it open anyway.
    const isTaken =
      !this.#isDraining || this.#calls().some(({ beganBeforeDrain }) => beganBeforeDrain) || belongsToCall(request);
    const refuse = (reason: string): void => this.#pass({ type: "refused", id, reason });
    const send = (isStanding: boolean): void => {
      if (!isStanding) this.revoke();
      if (!this.#open.has(id)) return;
      if (!isTaken || !this.#isWelcome || this.socket.readyState !== WebSocket.OPEN) this.#pass({ type: "missed", id });
      else if (isFull) refuse(`It has ${MAX_LINK_EXCHANGES} calls and streams open.`);
      else if (this.socket.bufferedAmount > MAX_LINK_BACKLOG_BYTES) refuse("It is behind with reading its calls.");
      else {
        exchange.isSent = true;
        this.#frames.send({ ...request, type: "request", id });
      }
    };
    this.#open.set(id, exchange);
    this.events.isStanding().then(send, () => refuse("Its token could not be checked. Try again."));
    return () => this.#hangUp(id);
  }

  /** Stops reading, until the function that it gives is called. */
  brake(): () => void {
    return this.pace.brake(this.socket);
  }

  /** Closes once its calls have their answers, so that the connector attaches to another replica. */
  drain(): void {
    this.#isDraining = true;
    this.#closeIfDrained();
  }

  revoke(): void {
    this.close(TOKEN_REVOKED, "The token was revoked, or its organisation is suspended.");
  }

  close(code: number, reason: string): void {
    if (this.isEnded) return;
    this.socket.close(code, reason);
    setTimeout(() => this.socket.terminate(), CLOSING_MS).unref();
    this.#end(code !== TOKEN_REVOKED && code !== CLOSE.normal);
  }

  #end(mayReturn: boolean): void {
    if (this.isEnded) return;
    this.isEnded = true;
    clearInterval(this.#heartbeat);
    for (const [id, { isSent }] of this.#open)
      this.#pass(isSent ? { type: "end", id, cut: true } : { type: "missed", id });
    this.events.ended(mayReturn);
  }

  #take(frame: ConnectorFrame): void {
    if (this.isEnded) return;
    if (frame.type === "hello") {
      if (!this.#hasHello) this.events.hello(frame);
      this.#hasHello = true;
      return;
    }
    if (frame.type === "bye") {
      for (const exchange of this.#open.values()) exchange.isSent = false;
      this.close(CLOSE.normal, "");
      return;
    }
    const { id } = frame;
    const exchange = this.#open.get(id);
    if (!exchange?.isSent) return;
    // A heartbeat can be stuck behind a long answer.
    this.#silentBeats = 0;
    // Each frame counts for something, so that empty ones cannot come without end either.
    exchange.chars += 64 + charsIn(frame);
    if (exchange.chars > MAX_ANSWER_CHARS) {
      this.#frames.send({ type: "abort", id });
      this.#pass({ type: "end", id, cut: true });
    } else this.#pass(frame);
  }

  #pass(frame: AnswerFrame): void {
    const exchange = this.#open.get(frame.id);
    if (isLast(frame)) this.#open.delete(frame.id);
    exchange?.hear(frame);
    this.#closeIfDrained();
  }

  #hangUp(id: number): void {
    if (this.#open.get(id)?.isSent) this.#frames.send({ type: "abort", id });
    this.#open.delete(id);
    this.#closeIfDrained();
  }

  #calls(): Exchange[] {
    return [...this.#open.values()].filter(({ isStream, isSent }) => isSent && !isStream);
  }

  #closeIfDrained(): void {
    if (this.#isDraining && !this.isEnded && this.#calls().length === 0)
      this.close(CLOSE.restart, "This replica is stopping.");
  }
}
