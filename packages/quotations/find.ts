import { MAX_QUOTE_CHARS } from "#core";
import { isCrossedOut, type Word, wordsIn } from "./words.ts";

/** Where in a text something stands. */
export interface Span {
  start: number;
  end: number;
}

/** A long text is searched a stretch at a time. Stretches overlap by more words than a quotation can have. */
const STRETCH_WORDS = 10 * MAX_QUOTE_CHARS;
const OVERLAP_WORDS = 2 * MAX_QUOTE_CHARS;
const WORDS_PER_STEP = 2_000;

/** Gives `undefined` wherever the work may be interrupted. */
function* stretchesOf(text: string, textType: string): Generator<Word[] | undefined> {
  let words: Word[] = [];
  for (const word of wordsIn(text, textType)) {
    if (words.push(word) % WORDS_PER_STEP === 0) yield;
    if (words.length < STRETCH_WORDS) continue;
    yield words;
    words = words.slice(-OVERLAP_WORDS);
  }
  yield words;
}

/** Words run together, so that it does not matter where they were split. Only two numbers stay apart. */
class Joined {
  readonly text: string;
  readonly starts = new Map<number, Word>();
  readonly ends = new Map<number, Word>();

  constructor(words: Word[]) {
    let [text, last] = ["", ""];
    for (const word of words) {
      if (/\d$/.test(last) && /^\d/.test(word.key)) text += " ";
      this.starts.set(text.length, word);
      last = word.key;
      text += last;
      this.ends.set(text.length, word);
    }
    this.text = text;
  }

  /** The first place where `sought` stands as whole words, and `isWhole` agrees. */
  find(sought: string, isWhole: (span: Span) => boolean): Span | undefined {
    for (let at = this.text.indexOf(sought); at >= 0; at = this.text.indexOf(sought, at + 1)) {
      const [first, last] = [this.starts.get(at), this.ends.get(at + sought.length)];
      const span = first && last && { start: first.start, end: last.end };
      if (span && isWhole(span)) return span;
    }
    return undefined;
  }
}

/** 5 is not found in 2.5, 5,000 or -5. In CSV a comma divides cells. */
function cutsNoNumber(text: string, textType: string, { start, end }: Span): boolean {
  const inNumber = textType.includes("csv") ? /^\d\.\d/ : /^\d(?:\.\d|,\d{3})/;
  const around = (at: number): boolean => at >= 0 && inNumber.test(text.slice(at, at + 5));
  const signed = /(?:^|[^\p{L}\p{N}-])[-−]\d$/u.test(text.slice(Math.max(0, start - 2), start + 1));
  return !around(start - 2) && !around(end - 1) && !signed;
}

/**
 * Finds each quotation, whatever its white space, letter case, punctuation, escapes and table markup. Crossed-out words
 * are found only by a quotation that crosses them out too. It yields wherever it may be interrupted.
 */
export function* findQuotations(
  text: string,
  textType: string,
  quotes: string[],
): Generator<undefined, (Span | undefined)[]> {
  const sought: ({ key: string; crossesOut: boolean } | undefined)[] = [];
  for (const quote of quotes) {
    const words = [...wordsIn(quote, textType)];
    const says = words.some((word) => !isCrossedOut(word) && /[\p{L}\p{N}]/u.test(word.key));
    sought.push(says ? { key: new Joined(words).text, crossesOut: words.some(isCrossedOut) } : undefined);
    yield;
  }
  const found: (Span | undefined)[] = quotes.map(() => undefined);
  for (const words of stretchesOf(text, textType)) {
    yield;
    if (!words) continue;
    const live = new Joined(words.filter((word) => !isCrossedOut(word)));
    const all = sought.some((quote) => quote?.crossesOut) ? new Joined(words) : live;
    for (const [index, quote] of sought.entries()) {
      if (!quote || found[index]) continue;
      found[index] = (quote.crossesOut ? all : live).find(quote.key, (span) => cutsNoNumber(text, textType, span));
      yield;
    }
    if (found.every(Boolean)) break;
  }
  return found;
}

/** The run of about a quotation's length that shares most with it. A longer word counts for more. */
function closest(words: Word[], keys: string[], quote: string[]): (Span & { score: number }) | undefined {
  const lacking = new Map<string, number>();
  for (const key of quote) lacking.set(key, (lacking.get(key) ?? 0) + 1);
  const width = quote.length + 2;
  let [score, best, last] = [0, 0, 0];
  const count = (key: string, change: 1 | -1): void => {
    const before = lacking.get(key);
    if (before === undefined) return;
    lacking.set(key, before - change);
    if (Math.max(before, before - change) > 0) score += change * key.length;
  };
  keys.forEach((key, at) => {
    count(key, 1);
    count(keys[at - width] ?? "", -1);
    if (score > best) [best, last] = [score, at];
  });
  const first = keys.findIndex((key, at) => at > last - width && lacking.has(key));
  const [from, to] = [words[first], words[last]];
  return best > 0 && from && to ? { start: from.start, end: to.end, score: best } : undefined;
}

/** For each quotation the passage that is most like it, crossed out or not, unless none shares a word with it. */
export function* nearestPassages(
  text: string,
  textType: string,
  quotes: string[],
): Generator<undefined, (Span | undefined)[]> {
  const keysOf = (words: Word[]): string[] => words.map(({ key }) => key.replace(/^~/, ""));
  const sought = quotes.map((quote) => keysOf([...wordsIn(quote, textType)]));
  const nearest: ReturnType<typeof closest>[] = quotes.map(() => undefined);
  for (const words of quotes.length > 0 ? stretchesOf(text, textType) : []) {
    yield;
    if (!words) continue;
    const keys = keysOf(words);
    for (const [index, quote] of sought.entries()) {
      const near = closest(words, keys, quote);
      if (near && near.score > (nearest[index]?.score ?? 0)) nearest[index] = near;
      yield;
    }
  }
  return nearest;
}
