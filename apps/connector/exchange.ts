import { isUtf8 } from "node:buffer";
import type { ConnectorFrame, GatewayFrame } from "#api";
import type { Secrets } from "#outbound";
import { type Message, writeMessage } from "./message.ts";

export type Request = Extract<GatewayFrame, { type: "request" }>;
export type Headers = Request["headers"];

/** One entry of the file, as the gateway sees it: an HTTP server. */
export interface Server {
  /** `message` is the body of an MCP POST. A server is sent that, and never the text from which it was read. */
  handle(exchange: Exchange, message?: Message): void | Promise<void>;
}

/** Nothing of the request reached a server. The message goes to the caller, so it holds nothing of the file. */
export class Refused extends Error {}

/** One request from the gateway, and the frames that answer it. */
export class Exchange {
  /** Called when nobody reads the answer any more. `lost` says that the link broke, and so nobody chose that. */
  onAbort: ((lost: boolean) => void) | undefined;
  /** Sees each MCP message of the answer before the gateway does. */
  onMessage: ((message: Message) => void) | undefined;
  /** Called once it is certain that no server got the request, or that one turned it away unread. */
  onUnsent: (() => void) | undefined;
  /** Whether it stays open for notices, so that a connector that stops need not wait for it. */
  isListening = false;
  isOver = false;
  #hasHead = false;

  constructor(
    readonly request: Request,
    private readonly secrets: Secrets,
    private readonly send: (frame: ConnectorFrame) => void,
    private readonly onOver: () => void,
  ) {}

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  head(status: number, headers: Headers = {}): void {
    if (!this.isOver && !this.#hasHead) this.send({ type: "head", id: this.request.id, status, headers });
    this.#hasHead = true;
  }

  /** The caller has blanked its secrets. */
  write(content: string | Buffer): void {
    const { id } = this.request;
    if (this.isOver || content.length === 0) return;
    if (typeof content === "string" || isUtf8(content)) this.send({ type: "data", id, text: content.toString() });
    else this.send({ type: "data", id, base64: content.toString("base64") });
  }

  openStream(): void {
    this.head(200, { "content-type": "text/event-stream" });
  }

  event(message: Message): void {
    this.openStream();
    this.write(`data: ${this.textOf(message)}\n\n`);
  }

  /** Ends with this message: as plain JSON, or as the last event if there were others. */
  answer(message: Message, status = 200, headers?: Headers): void {
    if (this.#hasHead) this.event(message);
    else {
      this.head(status, { "content-type": "application/json", ...headers });
      this.write(this.textOf(message));
    }
    this.end();
  }

  /** A message as the gateway may see it. */
  textOf(message: Message): string {
    const { id, method, params, result, error } = message;
    const { secrets } = this;
    this.onMessage?.(message);
    return writeMessage({
      ...{ id, method: secrets.scrub(method), params: secrets.scrub(params) },
      ...{ result: secrets.scrub(result), error: secrets.scrub(error) },
    });
  }

  /** Answers with a status alone. */
  status(status: number): void {
    this.head(status);
    this.end();
  }

  /** Streamable HTTP 2025, Session Management: a 404 tells the client to start a new session. */
  lostSession(): void {
    this.onUnsent?.();
    this.status(404);
  }

  refuse(reason: string, stopping?: true): void {
    this.onUnsent?.();
    this.#finish({ type: "refused", id: this.request.id, reason: reason.slice(0, 1_000), stopping });
  }

  end(): void {
    this.#finish({ type: "end", id: this.request.id });
  }

  cut(): void {
    this.#finish({ type: "end", id: this.request.id, cut: true });
  }

  abort(lost: boolean): void {
    if (this.isOver) return;
    this.#finish();
    this.onAbort?.(lost);
  }

  #finish(frame?: ConnectorFrame): void {
    if (this.isOver) return;
    this.isOver = true;
    if (frame) this.send(frame);
    this.onOver();
  }
}
