/**
 * Text as it is indexed and asked for. Postgres would take "a,b/c.d" for one path or host name, and in the C locale
 * it knows neither the letters nor the capitals beyond ASCII.
 */
export const searchable = (text: string): string =>
  text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");

/** A word, or a phrase, that a query asks for. "CVE-2019-1549" is the phrase of its three words. */
export interface Term {
  /** As it was written, and without its hyphens. */
  spellings: string[];
  /** The word cut in two at each place where a text may have a hyphen. The index holds such halves as two words. */
  splits: string[];
  isQuoted: boolean;
}

const HYPHENATED = /(?<![\p{L}])\p{L}{1,40}(?:[-\u00ad\u2010\u2011]\p{L}{1,40})+/gu;
const ASKS =
  /^\s*(who|whom|whose|what|when|where|which|why|how|do|does|did|is|are|was|were|can|could|should|must|will|have|has|tell|show)\b.* |\?\s*$/i;
/** Words that shape a question and are not its subject. Postgres drops the commonest itself. */
const ASKING_WORDS =
  /^(often|long|many|much|quickly|soon|must|could|would|may|need|needs|please|tell|show|say|says|happens?|get|gets|us|anyone|someone|anything)$/;

const withoutHyphens = (text: string): string => text.replace(HYPHENATED, (word) => word.replace(/\P{L}/gu, ""));

export const isQuestion = (query: string): boolean => ASKS.test(query);

/** A passage's words, with each hyphenated one also written as one. */
export const wordsOf = (text: string): string =>
  searchable([text, ...(text.match(HYPHENATED) ?? []).map(withoutHyphens)].join(" "));

export function termsOf(query: string): Term[] {
  const terms = new Map<string, Term>();
  for (const [written] of query.matchAll(/"[^"]*"|\S+/g)) {
    const isQuoted = /^".*"$/s.test(written);
    const bare = isQuoted ? written : written.replace(/['’]s\b/g, "");
    const [words, joined] = [searchable(bare).trim(), searchable(withoutHyphens(bare)).trim()];
    if (!words || (!isQuoted && isQuestion(query) && ASKING_WORDS.test(words))) continue;
    const cuts = /^[a-z]{5,30}$/.test(joined) ? joined.length - 2 : 0;
    const splits = Array.from({ length: cuts }, (_, at) => `${joined.slice(0, at + 1)} ${joined.slice(at + 1)}`);
    terms.set(words, { spellings: [...new Set([words, joined])], splits, isQuoted });
  }
  return [...terms.values()];
}
