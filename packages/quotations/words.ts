import MarkdownIt from "markdown-it";

// Filed quotations are checked again years later, so a change here must still find all that was found before.

/** A word, a number or a sign that bears meaning, in a form that is the same however it was typed. */
export interface Word {
  key: string;
  start: number;
  end: number;
}

const { unescapeAll } = new MarkdownIt().utils;

const CROSSED_OUT =
  /(?<!\\)~~(?=[^\s~])(?:(?!\n\s*\n)[\s\S])+?(?<!\\)~~|(?<!\\)<(?<tag>del|s|strike)(?:\s[^<>]{0,200})?>[\s\S]{0,20000}?<\/\k<tag>>/;
const MARKUP =
  /(?<!\\)<\/?(?:br|p|b|i|u|em|strong|ins|span|div|ul|ol|li|table|thead|tbody|tr|td|th)(?:\s[^<>]{0,200})?\/?>|(?<!\\)\]\([^()\s]{0,2000}\)|^[ \t]{0,8}(?:(?:>[ \t]?)+(?!\d)|\+ )|&nbsp;/;
const ESCAPE = /&#?\w{1,32};|\\u[0-9a-f]{4}/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const WORD = `${UNSPACED.source}|(?:(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}\\u00ad]){1,200}`;
/** A decimal point, a minus sign, and symbols such as < and €. Other punctuation is layout. */
const SIGN = /(?<=\d)\.(?=\d)|(?<![\p{L}\p{N}-])[-−](?=\d)|%|(?![|~`^−])\p{S}/u;

const pattern = (skipped: string, crossedOut: string): RegExp =>
  new RegExp(`(?<out>${crossedOut})|(?<skip>${skipped})|(?<escape>${ESCAPE.source})|${WORD}|${SIGN.source}`, "gimu");

const NEVER = "(?!)";
const IN_MARKDOWN = pattern(MARKUP.source, CROSSED_OUT.source);
const IN_JSON = pattern(`${MARKUP.source}|\\\\[nrt\\\\]`, NEVER);
const IN_OTHERS = pattern(MARKUP.source, NEVER);
const IN_ESCAPE = new RegExp(`${WORD}|${SIGN.source}`, "u");

const keyOf = (word: string): string =>
  word
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\u00ad|\ufe0f/g, "")
    .replace("−", "-")
    .replaceAll("ς", "σ");

const unescaped = (code: string): string =>
  code.startsWith("&") ? unescapeAll(code) : String.fromCharCode(Number.parseInt(code.slice(2), 16));

export const isCrossedOut = ({ key }: Word): boolean => key.startsWith("~");

/** The words of a text, without its white space and markup. The key of one that is crossed out starts with `~`. */
export function* wordsIn(text: string, textType: string): Generator<Word> {
  const words = textType.includes("markdown") ? IN_MARKDOWN : textType.includes("json") ? IN_JSON : IN_OTHERS;
  for (const { 0: found, index: start, groups = {} } of text.matchAll(words)) {
    const end = start + found.length;
    if (groups.out) {
      const inside = found.replace(/^<[^>]*>|<\/\w+>$/g, (tag) => " ".repeat(tag.length));
      for (const word of wordsIn(inside, "text/plain")) yield { key: `~${word.key}`, start, end };
    } else if (!groups.skip) {
      const key = keyOf(groups.escape ? (IN_ESCAPE.exec(unescaped(found))?.[0] ?? "") : found);
      if (key) yield { key, start, end };
    }
  }
}

/** Markdown without what is crossed out in it. */
export const liveText = (text: string): string => text.replace(new RegExp(CROSSED_OUT, "gi"), " ");
