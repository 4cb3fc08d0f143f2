import type { Notice } from "#api";
import { MAX_EXCERPT_CHARS, MAX_NOTICES_PER_KIND, oneLine } from "#core";

export type NoticeCode =
  | "hidden_text"
  | "hidden_sheet"
  | "hidden_cells"
  | "maybe_crossed_out"
  | "comment"
  | "tracked_deletion"
  | "invisible_characters"
  | "text_left_out"
  | "no_text"
  | "pages_without_text"
  | "no_data";

/** A document's words on one line, short enough for a message. */
export function clip(text: string, max: number = MAX_EXCERPT_CHARS): string {
  const line = oneLine(text.trimStart().slice(0, max * 20));
  return line.length > max ? `${line.slice(0, max - 1).toWellFormed()}…` : line;
}

/** Collects a file's notices: the first few of each code, and a count of the rest. */
export class Notices {
  readonly #byCode = new Map<NoticeCode, { kept: Notice[]; more: number }>();

  add(code: NoticeCode, message: string, words = ""): void {
    const group = this.#byCode.get(code) ?? { kept: [], more: 0 };
    this.#byCode.set(code, group);
    if (group.kept.length === MAX_NOTICES_PER_KIND) {
      group.more += 1;
      return;
    }
    const excerpt = clip(words);
    group.kept.push({ code, message: oneLine(message), ...(excerpt && { excerpt }) });
  }

  /** Adds a notice only if the text holds a letter or a digit. */
  addWords(code: NoticeCode, message: string, words: string): void {
    if (/[\p{L}\p{N}]/u.test(words)) this.add(code, message, words);
  }

  list(): Notice[] {
    return [...this.#byCode].flatMap(([code, { kept, more }]) =>
      more > 0 ? [...kept, { code, message: `The file has ${more} more of this kind.` }] : kept,
    );
  }
}
