import type { Cookies } from "#outbound";
import type { Approved } from "../driver.ts";

/** How long a finished stream stays open. Aborting it at its last message would close a reusable connection. */
export const LINGER_MS = 1_000;

export interface SendOptions {
  signal: AbortSignal;
  /** The message has no effect, so it may follow a redirect. */
  repeatable: boolean;
  headers?: Record<string, string> | undefined;
  approved?: Approved | undefined;
  /** For a request: receives each text on its response. */
  onText?(text: string): void;
  /** For a request: waits until more of a large response may be read. */
  makeRoom?(): Promise<void>;
  /** Whether the texts so far held the request's answer. */
  isAnswered?(): Promise<boolean>;
  /** Called when nothing more can come in answer to this message. */
  onEnd?(): void;
}

export interface TransportEvents {
  /** JSON that came down the session's own stream. */
  text(text: string): void;
  /** The session's stream has ended, but running requests may still be answered. */
  lost(): void;
  /** Nothing more will come. */
  closed(): void;
}

/** An MCP transport: carries JSON-RPC to a server and back. */
export interface Transport {
  protocolVersion: string | undefined;
  /** What the server knows the session by: its `Mcp-Session-Id` or, in 2024, the URL for its messages. */
  address: string | undefined;
  /** A load balancer finds the session's server by these. */
  readonly cookies: Cookies;
  /** Another replica holds the session's stream, and a server allows only one. */
  readonly streamIsElsewhere: boolean;
  /** Begins a new session. */
  start(): Promise<void>;
  /** Opens the session's own stream, if that can be done and nobody has. It never rejects. */
  listen(): Promise<void>;
  /** Rejects with `NotSent`, `OutcomeLost` or `HttpFailure`, or with any error for an answer that is not MCP. */
  send(body: string, sending: SendOptions): Promise<void>;
  /** With `keep`, the server is not told to end the session. */
  close(keep: boolean): void;
}
