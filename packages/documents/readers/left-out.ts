import { clip, type Notices } from "../notices.ts";
import { plainText } from "./html-page.ts";

/** `where` follows "is not served", as in "in a footnote". */
export function noticeLeftOut(notices: Notices, what: string, where: string, words = ""): void {
  notices.add("text_left_out", `${what} ${where} is not served.`, words);
}

export const placeAfter = (words: string): string =>
  words.trim() ? `after "${clip(words.trimEnd().slice(-50), 60)}"` : "at the start";

/** A node's place, by the words before it. */
export function placeInPage(node: Node): string {
  for (let at: Node | null = node; at && at.nodeName !== "BODY"; at = at.parentNode) {
    for (let before = at.previousSibling; before; before = before.previousSibling) {
      const words = /^(STYLE|SCRIPT)$/.test(before.nodeName) ? "" : plainText(before);
      if (words.trim()) return placeAfter(words);
    }
  }
  return placeAfter("");
}

const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, "");

/** How many letters may be added between two texts, such as a list item's number. */
const SLACK = 200;

/** Reports each of the texts that a file holds, given in order, which is missing from what is served. */
export function noticeMissing(held: string[], served: string, notices: Notices): void {
  const letters = lettersOf(served);
  let from = 0;
  let previous = "";
  for (const text of held) {
    const wanted = lettersOf(text);
    if (!wanted) continue;
    const at = letters.slice(from, from + wanted.length + SLACK).indexOf(wanted);
    if (at >= 0) {
      from += at + wanted.length;
      previous = text;
    } else noticeLeftOut(notices, "Text", placeAfter(previous), text);
  }
}
