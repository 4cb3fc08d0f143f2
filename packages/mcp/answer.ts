import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import type { Readable } from "node:stream";
import { EventStream } from "./event-stream.ts";
import { StoredTexts } from "./stored-texts.ts";

export interface RawRequest {
  headers: IncomingHttpHeaders;
  /** Only for watching its events. To write to it, call `takeResponse`. */
  response: ServerResponse;
  /** Hands over the raw response, for a stream. */
  takeResponse(): ServerResponse;
}

/** A whole answer, to be sent as it is. */
export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string | Buffer;
  /** Sent in place of `text`, if that has marks for stored texts. */
  filled?: Buffer | Readable;
}

/** The answer to one POST: plain JSON, which every host reads, or SSE if a message must precede the result. */
export class Answer {
  readonly canStream: boolean;
  readonly texts: StoredTexts;
  #stream?: EventStream;
  #done = false;
  #outage: unknown;

  constructor(private readonly request: RawRequest) {
    this.canStream = request.headers.accept?.includes("text/event-stream") ?? false;
    this.texts = new StoredTexts(request.response);
  }

  /** Calls the listener when the host hangs up. Gives the function that stops watching. */
  onHangUp(listener: () => void): () => void {
    const { response } = this.request;
    if (response.destroyed) listener();
    // Each message of a batch adds a listener, so Node's limit is lifted.
    response.setMaxListeners(0).on("close", listener);
    return () => response.off("close", listener);
  }

  /** Progress and log messages are dropped while the host is not reading. */
  tell(notification: object): void {
    if (!this.request.response.writableNeedDrain) this.send(notification);
  }

  send(message: object): void {
    this.#open()?.send(message);
  }

  /** Makes the answer a 503, unless its stream has already begun. */
  failWith(outage: unknown): void {
    this.#outage = outage;
  }

  /** Ends with no result, as a request that was cancelled does. */
  abandon(): void {
    this.#open()?.finish([]);
  }

  /** Gives the reply back, or nothing when it went into the stream. */
  async finish(responding: Promise<Reply>): Promise<Reply | undefined> {
    let messages: object[] = [];
    try {
      const response = await responding;
      this.#done = true;
      if (!this.#stream && this.#outage) throw this.#outage;
      if (!this.#stream)
        return this.texts.isEmpty ? response : { ...response, filled: this.texts.fillIn(String(response.text)) };
      messages = [JSON.parse(String(response.text)) as object].flat();
      return undefined;
    } finally {
      this.#stream?.finish(messages, this.texts.isEmpty ? undefined : this.texts);
    }
  }

  #open(): EventStream | undefined {
    if (!this.canStream || this.#done || this.request.response.destroyed) return undefined;
    this.#stream ??= new EventStream(this.request.takeResponse());
    return this.#stream;
  }
}
