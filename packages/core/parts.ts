import { MAX_PART_BYTES } from "./limits.ts";
import { Refusal } from "./refusal.ts";

function endOfPart(text: string, start: number): number {
  let slice = text.slice(start, start + MAX_PART_BYTES);
  for (let bytes = Buffer.byteLength(slice); bytes > MAX_PART_BYTES; bytes = Buffer.byteLength(slice)) {
    slice = slice.slice(0, Math.floor((slice.length * MAX_PART_BYTES) / bytes));
  }
  if (start + slice.length === text.length) return text.length;
  // At a line's end if there is one in the second half, else between words, and never inside a character.
  const cut = ["\n", " "].map((mark) => slice.lastIndexOf(mark) + 1).find((at) => at > slice.length / 2);
  return start + (cut ?? (/[\ud800-\udbff]/.test(slice.at(-1) ?? "") ? slice.length - 1 : slice.length));
}

/** Cuts text into parts that fit a host's limit on one result. Joined, they are the text. */
export function splitParts(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  do {
    const end = endOfPart(text, start);
    parts.push(text.slice(start, end));
    start = end;
  } while (start < text.length);
  return parts;
}

export interface Part {
  text: string;
  /** Parts count from 1. */
  part: number;
  parts: number;
}

/** A text that was cut into its parts once. */
export class PartedText {
  #escaped: Buffer | undefined;

  private constructor(
    private readonly parts: readonly (string | Buffer)[],
    /** Its length in UTF-8. */
    readonly bytes: number,
  ) {}

  static of(text: string): PartedText {
    return new PartedText(splitParts(text), Buffer.byteLength(text));
  }

  /** For a long text: gives the same parts as `of`, lets other work run after each slice, and keeps them off the heap. */
  static async decode(utf8: readonly Buffer[]): Promise<PartedText> {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const parts: Buffer[] = [];
    let rest = "";
    let bytes = 0;
    for (const slice of utf8) {
      bytes += slice.length;
      rest += decoder.decode(slice, { stream: true });
      // Where a part ends depends on no more than this many characters.
      while (rest.length > MAX_PART_BYTES) {
        const end = endOfPart(rest, 0);
        parts.push(Buffer.from(rest.slice(0, end)));
        rest = rest.slice(end);
      }
      await new Promise((resolve) => setImmediate(resolve));
    }
    return new PartedText([...parts, ...splitParts(rest)], bytes);
  }

  get length(): number {
    return this.parts.length;
  }

  part(part: number): Part {
    const text = this.parts[part - 1]?.toString();
    if (text === undefined) throw new Refusal("invalid_input", `part: there are ${this.length}, counted from 1.`);
    return { text, part, parts: this.length };
  }

  whole(): string {
    return this.parts.join("");
  }

  /** The whole text as it stands between the quotes of a JSON string. It is kept, so this is for a small text. */
  get escaped(): Buffer {
    this.#escaped ??= Buffer.from(JSON.stringify(this.whole()).slice(1, -1));
    return this.#escaped;
  }

  *[Symbol.iterator](): Generator<string> {
    for (const part of this.parts) yield part.toString();
  }
}
