import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { TextLoader } from "#catalog";
import { LARGE_BYTES, type Lifetime, type PartedText, whenClosed } from "#core";

/**
 * The stored texts of one answer. A random mark stands for each while the answer is made, and its text is written in
 * place of the mark. A large one goes a part at a time and as fast as the host reads, so a slow host costs one part, and
 * no copy. A small one is escaped only once, for all who read it.
 */
export class StoredTexts implements Lifetime {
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

  /** Gives the mark. */
  async embed(load: TextLoader): Promise<string> {
    const text = await load(this);
    const mark = randomUUID();
    this.#texts = (this.#texts ?? new Map()).set(mark, text);
    return mark;
  }

  /** Completes JSON in which the marks are strings. */
  fillIn(json: string): Buffer | Readable {
    const [only] = this.#texts?.size === 1 ? this.#texts : [];
    if (!only || only[1].bytes >= LARGE_BYTES) return this.stream(json);
    const [mark, text] = only;
    const at = json.indexOf(mark);
    if (at < 0) return Buffer.from(json);
    return Buffer.concat([Buffer.from(json.slice(0, at)), text.escaped, Buffer.from(json.slice(at + mark.length))]);
  }

  /** Like `fillIn`, always as a stream. */
  stream(json: string): Readable {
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
