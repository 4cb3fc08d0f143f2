import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { KEEP_ALIVE_MS, REPORTS } from "#core";
import type { StoredTexts } from "./stored-texts.ts";

const frame = (message: object): string =>
  `event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;

/**
 * A server-sent event stream of notifications. While the reader lags, identical notifications are merged. A slow reader
 * so costs at most one for each subscription, and still hears of the last change.
 */
export class EventStream {
  /** Frames that wait for the reader, each mapped to its `id:` line. */
  readonly #waiting = new Map<string, string>();
  #isFinishing = false;

  constructor(private readonly response: ServerResponse) {
    response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-cache, no-transform",
      "x-accel-buffering": "no",
    });
    REPORTS.streamOpened.publish(response);
    const keepAlive = setInterval(() => this.#write(": keep-alive\n\n"), KEEP_ALIVE_MS);
    response.on("close", () => clearInterval(keepAlive));
    response.on("drain", () => {
      const frames = [...this.#waiting].map(([text, id]) => id + text).join("");
      this.#waiting.clear();
      if (frames) this.#write(frames);
    });
  }

  /** `id` is the SSE event id, which a reader sends back as Last-Event-ID when it reconnects. */
  send(message: object, id?: number): void {
    this.#write(frame(message), id === undefined ? "" : `id: ${id}\n`);
  }

  /** Sends a first chunk, without which a proxy holds the headers back, and says how soon to reconnect. */
  prime(): void {
    this.#write("retry: 2000\n\n");
  }

  /** A reader that is not reading would hold the connection open for ever, so it is cut off. */
  end(last?: object): void {
    if (this.response.writableEnded) return;
    if (this.response.writableNeedDrain) this.response.destroy();
    else this.response.end(last && frame(last));
  }

  /** Ends after a call's result, which even a slow reader must get. */
  finish(last: object[], texts?: StoredTexts): void {
    if (this.response.writableEnded || this.#isFinishing) return;
    this.#isFinishing = true;
    const frames = [...this.#waiting.keys(), ...last.map(frame)].join("");
    if (texts) pipeline(texts.stream(frames), this.response, () => {});
    else this.response.end(frames);
  }

  #write(text: string, id = ""): void {
    if (this.response.writableEnded || this.#isFinishing) return;
    // Moved to the end, so that ids stay in order.
    this.#waiting.delete(text);
    if (this.response.writableNeedDrain) this.#waiting.set(text, id);
    else this.response.write(id + text);
  }
}
