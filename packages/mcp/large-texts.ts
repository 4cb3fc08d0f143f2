import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { TextLoader } from "#catalog";
import { LARGE_BYTES, type Lifetime, type PartedText, whenClosed } from "#core";

/**
 * The large texts of one answer. A random mark stands for each while the answer is made, and its text is written in
 * place of the mark, a part at a time and as fast as the host reads. So a slow host costs one part, and no copy.
 */
export class LargeTexts implements Lifetime {
  #texts: Map<string, PartedText> | undefined;
  #closed: AbortSignal | undefined;

  constructor(private readonly response: ServerResponse) {}

  get signal(): AbortSignal {
    this.#closed ??= whenClosed(this.response);
    return this.#closed;
  }

  get isEmpty(): boolean {
    return !this.#texts;
  }

  /** Gives a small text itself, and a mark for a large one. */
  async embed(load: TextLoader): Promise<string> {
    const text = await load(this);
    if (text.bytes < LARGE_BYTES) return text.whole();
    const mark = randomUUID();
    this.#texts = (this.#texts ?? new Map()).set(mark, text);
    return mark;
  }

  /** Streams JSON in which the marks are strings. */
  fillIn(json: string): Readable {
    return Readable.from(this.#pieces(json), { objectMode: false });
  }

  async *#pieces(json: string): AsyncGenerator<string> {
    const marks = new RegExp(`(${[...(this.#texts?.keys() ?? [])].join("|")})`);
    for (const piece of json.split(marks)) {
      const text = this.#texts?.get(piece);
      if (!text) yield piece;
      for (const part of text ?? []) {
        yield JSON.stringify(part).slice(1, -1);
        // A socket with room takes megabytes without the event loop turning.
        await nextTurn();
      }
    }
  }
}
