const STOP_WORDS = new Set(
  `a about also am an and any are as at be been being but by can could did do does for from had has have he her here his
  how i if in into is it its just let like many much need of on onto or our please she should so some someone something
  that the their them then there these they this those to us want was we were what when where whether which who whose why
  will with would you your`.split(/\s+/),
);

/** Each line is one meaning, in the words that APIs and people use for it. */
const ALIKE = [
  "list show get find see view browse fetch read retrieve display look check enumerate",
  "search find look query",
  "create add make new open start post write submit file register raise",
  "update edit change modify set rename patch alter replace adjust fix",
  "delete remove drop erase destroy discard clear revoke wipe",
  "cancel stop abort halt kill",
  "enable activate",
  "disable deactivate",
  "run start trigger execute launch dispatch",
  "rerun retry restart",
  "download export fetch",
  "upload attach import",
  "send post publish",
  "approve accept",
  "reject decline deny",
  "my me mine authenticated current",
];

const PHRASES: [RegExp, string][] = [
  [/\b(get rid of|take (down|off|away))\b/i, "delete"],
  [/\b(turn|switch) on\b/i, "enable"],
  [/\b(turn|switch) off\b/i, "disable"],
  [/\bshut down\b/i, "stop"],
  [/\bset up\b/i, "create"],
  [/\blook up\b/i, "get"],
  // A query that is a question most likely wants a command that reads.
  [/^\s*(what|which|who|when|where|how (many|much)|is|are|has|have|did|does)\b/i, "show"],
];

/** A rough stemmer, enough for "issues", "merged" and "running" to match "issue", "merge" and "run". */
function stem(word: string): string {
  if (word.length <= 3) return word;
  return word
    .replace(/ie[sd]$/, "y")
    .replace(/([^su])s$/, "$1")
    .replace(/^(.{3,}?)(?:ing|ed)$/, "$1")
    .replace(/([b-df-hj-np-tv-z])\1$/, "$1")
    .replace(/^(.{3,})e$/, "$1");
}

/** The stems of the words that carry meaning, whether the text is prose, camelCase, snake_case or a path. */
export function termsOf(text: string): string[] {
  const words = text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .replace(/['’]\p{L}{1,2}\b/gu, "")
    .match(/[\p{L}\p{N}]+/gu);
  return (words ?? []).filter((word) => !STOP_WORDS.has(word)).map(stem);
}

const ALIKE_TERMS = ALIKE.map(termsOf);

export function synonymsOf(term: string): string[] {
  const alike = ALIKE_TERMS.filter((terms) => terms.includes(term)).flat();
  return [...new Set(alike)].filter((other) => other !== term);
}

export const queryTermsOf = (query: string): string[] => [
  ...new Set(termsOf(PHRASES.reduce((text, [phrase, verb]) => text.replace(phrase, verb), query))),
];

/** The words that a query writes in capitals, such as "PO" for a purchase order. */
export const acronymsOf = (query: string): string[] =>
  (query.match(/\b[A-Z]{2,4}(?=s?\b)/g) ?? []).map((letters) => letters.toLowerCase());
