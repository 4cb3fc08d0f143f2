import { Readable } from "node:stream";
import { MAX_UNREAD_ANSWER_BYTES } from "#core";
import { NotSent } from "#invoke";
import { OutboundError, type RawResponse } from "#outbound";
import type { AnswerFrame, Carrier, LinkRequest } from "./exchange.ts";

/** A stream that is destroyed drops what it holds, so its reader gets a moment for what came before the cut. */
const LAST_READ_MS = 100;

/** One tenant's answers that come faster than they are read. A link is shared, so one slow reader cannot pause it. */
export class UnreadAnswers {
  readonly #bodies = new Set<Readable>();

  /** Counts a body from now on, and says whether all of them still fit. */
  admit(body: Readable): boolean {
    if (!this.#bodies.has(body)) this.#bodies.add(body.once("close", () => this.#bodies.delete(body)));
    let bytes = 0;
    for (const { readableLength } of this.#bodies) bytes += readableLength;
    return bytes <= MAX_UNREAD_ANSWER_BYTES;
  }
}

export interface Asking {
  connector: string;
  signal: AbortSignal | undefined;
  unread: UnreadAnswers;
}

/** Makes one exchange. A word in place of a response, and a rejection with `NotSent`, say that it reached no server. */
export function ask(
  carrier: Carrier,
  request: LinkRequest,
  { connector, signal, unread }: Asking,
): Promise<RawResponse | "missed" | "stopping"> {
  return new Promise((resolve, reject) => {
    let body: Readable | undefined;
    const finish = (): void => {
      signal?.removeEventListener("abort", abort);
      hangUp();
    };
    const cut = (why: string): void => {
      finish();
      if (!body) reject(new OutboundError(why, true));
      else if (body.readableLength === 0) body.destroy();
      else setTimeout(() => body?.destroy(), LAST_READ_MS).unref();
    };
    const abort = (): void =>
      cut(signal?.reason?.name === "TimeoutError" ? "No answer came in time." : "The call was cancelled.");
    const hear = (frame: AnswerFrame): void => {
      if (!body && (frame.type === "missed" || (frame.type === "refused" && frame.stopping))) {
        finish();
        resolve(frame.type === "missed" ? "missed" : "stopping");
      } else if (!body && frame.type === "refused") {
        finish();
        reject(new NotSent(`The connector ${connector} did not run the call. ${frame.reason}`));
      } else if (!body && frame.type === "head" && frame.status >= 200 && frame.status <= 599) {
        body = new Readable({ read() {} }).once("close", finish);
        const headers = Object.entries(frame.headers).map(([name, value]) => [name.toLowerCase(), value]);
        resolve({ statusCode: frame.status, headers: Object.fromEntries(headers), body });
      } else if (body && frame.type === "data") {
        const bytes = frame.text === undefined ? Buffer.from(frame.base64 ?? "", "base64") : Buffer.from(frame.text);
        if (!body.destroyed && !body.push(bytes) && !unread.admit(body)) body.destroy();
      } else if (body && frame.type === "end" && !frame.cut) {
        finish();
        body.push(null);
      } else cut(`The answer through the connector ${connector} was lost.`);
    };
    const hangUp = carrier.open(request, hear);
    signal?.addEventListener("abort", abort);
  });
}
