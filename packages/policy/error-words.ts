const WORD = /[\p{L}\p{N}\p{M}\p{S}_]+/gu;
const SHOWN_CHARS = 1_000;

/** The words in which services say what is wrong with a request. */
const VOCABULARY = new Set(
  `a aggregate alias allowed ambiguous an and appear argument arguments at be by cannot character check clause column
  columns could denied did do does end error exist exists expected expression failed field find for found from function
  group has have hint in incomplete incorrect input invalid is join keyword limit line malformed match mean meant missing
  must name near no not object of on only operator or order parameter parse perhaps permission query quoted read
  reference relation required schema select sql statement string such supported syntax table the timeout to token too
  type unexpected unknown unrecognized unterminated used value was where with you your`.split(/\s+/),
);

function wordsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.entries(value).flat().flatMap(wordsIn);
  return String(value).toLowerCase().match(WORD) ?? [];
}

/** An error may quote a hidden value, so it keeps only the common words of errors and those that the caller sent. */
export function maskedError(text: string, input: unknown): string {
  const sent = new Set(wordsIn(input));
  const isKept = (word: string): boolean => VOCABULARY.has(word) || sent.has(word);
  return text
    .slice(0, SHOWN_CHARS)
    .toWellFormed()
    .replace(WORD, (word) => (isKept(word.toLowerCase()) ? word : "…"))
    .replace(/…([\s\p{P}]*…)+/gu, "…");
}
