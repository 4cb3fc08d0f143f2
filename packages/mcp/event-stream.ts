import type { ServerResponse } from "node:http";
import { KEEP_ALIVE_MS } from "#core";

const frame = (message: object): string =>
  `event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;

/**
 * A server-sent event stream of notifications. While the reader lags, equal notifications wait as one, so a slow
 * reader costs at most one for each thing that it subscribed to, and still hears of the last change.
 */
export class EventStream {
  readonly #waiting = new Set<string>();

  constructor(private readonly response: ServerResponse) {
    response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-cache, no-transform",
      "x-accel-buffering": "no",
    });
    const keepAlive = setInterval(() => this.#write(": keep-alive\n\n"), KEEP_ALIVE_MS);
    response.on("close", () => clearInterval(keepAlive));
    response.on("drain", () => {
      const frames = [...this.#waiting].join("");
      this.#waiting.clear();
      if (frames) this.#write(frames);
    });
  }

  send(message: object): void {
    this.#write(frame(message));
  }

  /** A reader that is not reading would hold the connection open for ever, so it is cut off. */
  end(last?: object): void {
    if (this.response.writableEnded) return;
    if (this.response.writableNeedDrain) this.response.destroy();
    else this.response.end(last && frame(last));
  }

  #write(text: string): void {
    if (this.response.writableEnded) return;
    if (this.response.writableNeedDrain) this.#waiting.add(text);
    else this.response.write(text);
  }
}
