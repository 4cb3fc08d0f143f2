/** Cutting a stream off at its last message would cost the connection, which can be used again. */
export const LINGER_MS = 1_000;

export interface Sending {
  signal: AbortSignal;
  /** The message has no effect, so it may follow a redirect. */
  repeatable: boolean;
  headers?: Record<string, string> | undefined;
  /** For a request: takes what comes on its own response, and says whether it has its answer by now. */
  onText?(text: string): boolean;
  /** Hears that no more can come in answer to this message. */
  onEnd?(): void;
}

export interface CarrierEvents {
  /** JSON that came down the session's own stream. */
  text(text: string): void;
  /** The session's stream is gone, but requests under way may still be answered. */
  lost(): void;
  /** Nothing more will come. */
  closed(): void;
}

/** One way to carry JSON-RPC to a server and back. */
export interface Carrier {
  protocolVersion: string | undefined;
  /** What the server knows the session by: its `Mcp-Session-Id` or, in 2024, the URL for its messages. */
  address: string | undefined;
  /** Another replica holds the session's own stream, of which a server allows one. */
  readonly streamIsElsewhere: boolean;
  /** Begins a new session. */
  start(): Promise<void>;
  /** Opens the session's own stream, if that can be done and nobody has. It never rejects. */
  listen(): Promise<void>;
  /** Rejects with `NotSent`, `OutcomeLost` or `HttpFailure`, or with any error for an answer that is not MCP. */
  send(body: string, sending: Sending): Promise<void>;
  /** With `keep`, the server is not told to end the session. */
  close(keep: boolean): void;
}
