import type { Notices } from "../notices.ts";

const INVISIBLE = /(?:(?![\t\n\v\f\r\u00ad])[\p{Cc}\p{Default_Ignorable_Code_Point}]){1,1000}/gu;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;
const JOINS = /^(?:[\u200c\u200d]|[\ufe0e\ufe0f]\u200d?)$/u;
const TAKES_JOINERS = /(?:(?![\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}])[\p{L}\p{M}]|\p{Emoji})$/u;

/** Whether invisible characters are a normal part of an emoji, a flag or a script. */
function isSpelling(found: string, before: string, rightToLeft: boolean): boolean {
  if (JOINS.test(found)) return TAKES_JOINERS.test(before);
  if (before.endsWith("🏴")) return /^[\u{e0061}-\u{e007a}]{4,6}\u{e007f}$/u.test(found);
  return rightToLeft && /^[\u200e\u200f\u061c]$/.test(found);
}

/** Makes invisible characters visible. Unicode tag characters are shown as the ASCII that a model reads them as. */
function revealed(found: string): string {
  const points = [...found].map((character) => character.codePointAt(0) ?? 0);
  const shown = points.map((point) =>
    point >= 0xe0020 && point <= 0xe007e
      ? String.fromCodePoint(point - 0xe0000)
      : `U+${point.toString(16).toUpperCase().padStart(4, "0")} `,
  );
  return `⟦${shown.join("").trim()}⟧`;
}

export function noticeInvisible(text: string, notices: Notices): void {
  const rightToLeft = RIGHT_TO_LEFT.test(text);
  for (const { 0: found, index } of text.matchAll(INVISIBLE)) {
    const before = text.slice(Math.max(0, index - 30), index);
    if (isSpelling(found, before, rightToLeft)) continue;
    const after = text.slice(index + found.length, index + found.length + 30);
    const excerpt = `${before}${found}${after}`.replace(INVISIBLE, revealed);
    notices.add("invisible_characters", "The text holds invisible or direction-changing characters.", excerpt);
  }
}
