import { inlineMarkdown } from "./markdown-text.ts";

// While a page is laid out, these noncharacters stand in its text. No glyph is allowed to give one.
const [STRUCK, LIVE] = ["\ufdd0", "\ufdd1"];
/** The end of a line that wraps. */
export const WRAP = "\ufdd2";
/** Stands for glyphs whose characters are not known. */
export const UNKNOWN = "\ufffd";

const UNSPACED = "[\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\u3001-\\u303f\\u30fc\\uff01-\\uff60]";
const WRAP_WITHOUT_SPACE = new RegExp(
  `(?<=${UNSPACED})${WRAP}(?=${UNSPACED})|(?<=[^\\s${WRAP}][\\\\/–—])${WRAP}`,
  "gu",
);
const ENDINGS =
  /^(?:ing|ed|er|es|ly|al|able|less|ness|ment|ments|ful|ship|ion|ions|ive|ance|ence|ity|ties|ate|ated|ant|ent|ist)$/;

export function marked(glyphs: { text: string; struck?: boolean }[]): string {
  return glyphs
    .map(({ text, struck }) => (struck ? STRUCK + text + LIVE : text))
    .join("")
    .replaceAll(LIVE + STRUCK, "")
    .replace(/\ufffd+/g, UNKNOWN);
}

/** Turns the text of a page's lines into what is served, and into what is checked. */
export class Words {
  private constructor(
    private readonly written: Set<string>,
    private readonly isCommon: (word: string) => boolean,
  ) {}

  /** A document's own spelling decides first where a hyphen belongs, so this takes all of its lines. */
  static async of(lines: string[]): Promise<Words> {
    const text = lines.join("\n").toLowerCase();
    if (!/\p{L}[-\u2010]\ufdd1?(?:$|\ufdd2)/mu.test(text)) return new Words(new Set(), () => false);
    const whole = text.replace(/\p{L}{1,60}[-\u2010\u00ad][\n\ufdd2]\p{L}+/gu, " ");
    const written = new Set(Array.from(whole.matchAll(/\p{L}+(?:-\p{L}+)*/gu), ([word]) => word));
    // The tokenizer's vocabulary serves as a list of the common words of many languages.
    const { encode } = await import("gpt-tokenizer/encoding/o200k_base");
    return new Words(written, (word) => encode(` ${word}`).length === 1);
  }

  /** What stands between the two halves of a word that has a hyphen at a line's end. */
  #joint(before: string, after: string): string {
    const [, stem = "", head = ""] = /^[("'“‘[]*(.*?)(\p{L}*)$/u.exec(before) ?? [];
    const [, tail = "", rest = ""] = /^(\p{L}*)(.*)$/u.exec(after) ?? [];
    if (!head || !tail || /[\d@]|:\/\//.test(stem) || /^[\d@]|^[-.]\S*[\d@]/.test(rest)) return "-";
    const [left, right] = [head.toLowerCase(), tail.toLowerCase()];
    if (this.written.has(`${left}-${right}`)) return "-";
    if (this.written.has(left + right)) return "";
    const capitals = head === head.toUpperCase();
    if (head.length < 2 || capitals !== (tail === tail.toUpperCase()) || (!capitals && tail !== right)) return "-";
    if (this.isCommon(left + right)) return "";
    if (/^(?:and|or|und|oder)$/.test(tail)) return "- ";
    const isWord = (word: string): boolean => this.written.has(word) || this.isCommon(word);
    // "reconcil-ing" and "de-commission" are cut words, though a word can be found on each side.
    const affixed = ENDINGS.test(right) || /^(?:de|un|in|im|dis|mis|con|com|pro|ex|en|ac|ad|be)$/.test(left);
    return capitals || (!affixed && isWord(left) && isWord(right)) ? "-" : "";
  }

  #pieces(text: string): { text: string; struck: boolean }[] {
    return text
      .replace(/\ufdd1([ \ufdd2]*)\ufdd0/g, "$1")
      .replace(/(?<=\S\ufdd1?)(?<![ \ufdd2])[-\u2010\u00ad]\ufdd2/gu, (found, at: number, all: string) => {
        const before = /[^\s\ufdd0-\ufdd2]*$/.exec(all.slice(Math.max(0, at - 60), at))?.[0] ?? "";
        const after = /^[^\s\ufdd0-\ufdd2]*/.exec(all.slice(at + 2, at + 62))?.[0] ?? "";
        return found.startsWith("\u00ad") ? "" : this.#joint(before, after);
      })
      .replace(WRAP_WITHOUT_SPACE, "")
      .replaceAll(WRAP, " ")
      .split(/[\ufdd0\ufdd1]/)
      .map((piece, at) => ({ text: piece, struck: at % 2 === 1 }));
  }

  markdown(text: string): string {
    return inlineMarkdown(this.#pieces(text));
  }

  /** The text that still stands. */
  live(text: string): string {
    return this.#pieces(text)
      .map(({ text: piece, struck }) => (struck ? " " : piece))
      .join("")
      .replace(/ +/g, " ")
      .trim();
  }
}
