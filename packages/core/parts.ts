import { CsvCutter, type Cutter, MarkdownCutter, plainCut, startThatFits } from "./cuts.ts";
import { MAX_PART_BYTES } from "./limits.ts";
import { Refusal } from "./refusal.ts";

const CUTTERS = new Map<string, new () => Cutter>([
  ["text/csv", CsvCutter],
  ["text/markdown", MarkdownCutter],
]);

const PARTS_A_TURN = 10;

const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

function endOfBlock(text: string, start: number): number {
  const fitting = startThatFits(text.slice(start), MAX_PART_BYTES);
  return start + fitting.length === text.length ? text.length : start + plainCut(fitting);
}

/**
 * Cuts text into blocks, whatever its type. Joined, they are the text. The search index stores their numbers, so where
 * they end must never change.
 */
export function splitBlocks(text: string): string[] {
  const blocks: string[] = [];
  let start = 0;
  do {
    const end = endOfBlock(text, start);
    blocks.push(text.slice(start, end));
    start = end;
  } while (start < text.length);
  return blocks;
}

/** What fits a host's limit on one result. */
export interface Part {
  /** What it repeats of earlier parts, to stand alone: the header of the table that it begins in. */
  header: string;
  /** Joined, these are the whole text. */
  text: string;
  /** Parts count from 1. */
  part: number;
  parts: number;
}

interface Span {
  start: number;
  end: number;
  header?: Buffer;
}

/** A text that is kept in blocks. Its parts are worked out when one is first asked for, so a whole read costs none. */
export class PartedText {
  #escaped: Buffer | undefined;
  readonly #blockSpans: Span[];
  readonly #partSpans = new Map<unknown, Promise<Span[]>>();

  private constructor(
    private readonly blocks: readonly (string | Buffer)[],
    lengths: number[],
    /** Its length in UTF-8. */
    readonly bytes: number,
  ) {
    let end = 0;
    this.#blockSpans = lengths.map((length) => {
      end += length;
      return { start: end - length, end };
    });
  }

  static of(text: string): PartedText {
    const blocks = splitBlocks(text);
    return new PartedText(
      blocks,
      blocks.map(({ length }) => length),
      Buffer.byteLength(text),
    );
  }

  /** For a long text: gives the same blocks as `of`, lets other work run after each slice, and keeps them off the heap. */
  static async decode(utf8: readonly Buffer[]): Promise<PartedText> {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const blocks: Buffer[] = [];
    const lengths: number[] = [];
    let rest = "";
    let bytes = 0;
    for (const slice of utf8) {
      bytes += slice.length;
      rest += decoder.decode(slice, { stream: true });
      // Where a block ends depends on no more than this many characters.
      while (rest.length > MAX_PART_BYTES) {
        const end = endOfBlock(rest, 0);
        blocks.push(Buffer.from(rest.slice(0, end)));
        lengths.push(end);
        rest = rest.slice(end);
      }
      await nextTurn();
    }
    const last = splitBlocks(rest);
    return new PartedText([...blocks, ...last], [...lengths, ...last.map(({ length }) => length)], bytes);
  }

  get blockCount(): number {
    return this.blocks.length;
  }

  /** Blocks count from 1. */
  block(block: number): string {
    return this.blocks[block - 1]?.toString() ?? "";
  }

  async part(part: number, mediaType: string): Promise<Part> {
    const spans = await this.#spansOf(mediaType);
    const span = spans[part - 1];
    if (!span) throw new Refusal("invalid_input", `part: there are ${spans.length}, counted from 1.`);
    return { header: span.header?.toString() ?? "", text: this.#slice(span), part, parts: spans.length };
  }

  /** The parts that hold some of a block. */
  async partsOver(block: number, mediaType: string): Promise<Part[]> {
    const { start = 0, end = 0 } = this.#blockSpans[block - 1] ?? {};
    const spans = await this.#spansOf(mediaType);
    return Promise.all(
      spans.flatMap((span, index) => (span.start < end && span.end > start ? this.part(index + 1, mediaType) : [])),
    );
  }

  #slice({ start, end }: Span): string {
    let text = "";
    for (const [index, block] of this.#blockSpans.entries()) {
      if (block.start >= end) break;
      if (block.end > start) text += this.block(index + 1).slice(Math.max(0, start - block.start), end - block.start);
    }
    return text;
  }

  async #spansOf(mediaType: string): Promise<Span[]> {
    const Kind = CUTTERS.get(mediaType.replace(/\s*;.*/, ""));
    if (!Kind || this.blocks.length === 1) return this.#blockSpans;
    const spans = this.#partSpans.get(Kind) ?? this.#cut(new Kind());
    this.#partSpans.set(Kind, spans);
    return spans;
  }

  async #cut(cutter: Cutter): Promise<Span[]> {
    const spans: Span[] = [];
    let [rest, start, read] = ["", 0, 0];
    let header = Buffer.alloc(0);
    for (;;) {
      while (rest.length <= MAX_PART_BYTES && read < this.blocks.length) rest += this.block(++read);
      if (!rest) return spans;
      if (cutter.header !== header.toString()) header = Buffer.from(cutter.header);
      const fitting = startThatFits(rest, MAX_PART_BYTES - header.length);
      const length = fitting.length === rest.length ? rest.length : cutter.cut(fitting);
      spans.push({ start, end: start + length, header });
      [rest, start] = [rest.slice(length), start + length];
      if (spans.length % PARTS_A_TURN === 0) await nextTurn();
    }
  }

  whole(): string {
    return this.blocks.join("");
  }

  /** The whole text as it stands between the quotes of a JSON string. It is kept, so this is for a small text. */
  get escaped(): Buffer {
    this.#escaped ??= Buffer.from(JSON.stringify(this.whole()).slice(1, -1));
    return this.#escaped;
  }

  *[Symbol.iterator](): Generator<string> {
    for (const block of this.blocks) yield block.toString();
  }
}
