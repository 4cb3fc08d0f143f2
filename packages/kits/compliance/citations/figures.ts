/** A number or a date as it was written, and each thing that it may mean. */
export interface Figure {
  written: string;
  readings: string[];
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\b\\.?";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const SMALL = [
  ..."zero one two three four five six seven eight nine ten".split(" "),
  ..."eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(" "),
];
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

const FIGURE = new RegExp(
  [
    // Addresses, names such as R-12 and ISO 27001, and places in a document hold digits, and are no figures.
    "(?<name>\\b[a-z]{2,20}://\\S+|\\b(?:iso(?:/iec)?|soc|nist(?: sp)?|rfc|version|row|line|page|section|clause|article|annex) \\d[\\d.:-]*)",
    "(?<quarter>\\b\\d{4}[ -]?q[1-4]\\b|\\bq[1-4][ -]\\d{4}\\b)",
    "(?<iso>\\b\\d{4}[-/]\\d\\d[-/]\\d\\d(?!\\d))",
    "(?<numeric>\\b\\d{1,2}[./-]\\d{1,2}[./-]\\d{4}\\b)",
    `(?<named>\\b${DAY}[ -](?:of )?${MONTH}(?:,?[ -]\\d{4}\\b)?|\\b${MONTH} (?:${DAY}\\b(?:,? \\d{4}\\b)?|\\d{4}\\b))`,
    "(?<id>\\b(?!(?:usd|eur|gbp)\\d)[a-z]{1,20}[-._]?\\d[\\w.-]*)",
    "(?<number>\\d{1,3}(?:,\\d{3})+(?!\\d)(?:\\.\\d+)?|\\d+(?:\\.\\d+)*)",
    `(?<spelled>\\b(?:(?:${TENS.join("|")})(?:[ -](?:${SMALL.slice(1, 10).join("|")}))?|${SMALL.join("|")})\\b)`,
  ].join("|"),
  "gi",
);

const date = (year: unknown, month: unknown, day?: unknown): string =>
  `${year ?? ""}/${Number(month)}/${day === undefined ? "" : Number(day)}`;

const number = (digits: string): string =>
  digits.replace(/^0+(?=\d)/, "").replace(/^(\d+)(?:\.0+|(\.\d*[1-9])0+)$/, "$1$2");

function readingsOf(written: string, kind: Record<string, string | undefined>): string[] {
  const parts: string[] = written.match(/\d+/g) ?? [];
  const [first, second, third] = parts;
  const year = parts.find(({ length }) => length === 4);
  const day = parts.find(({ length }) => length <= 2);
  const lower = written.toLowerCase();
  if (kind.quarter) return [`${year}/q${/q(\d)/.exec(lower)?.[1]}`];
  if (kind.iso) return [date(first, second, third)];
  if (kind.numeric) return [date(third, second, first), date(third, first, second)];
  if (kind.named) return [date(year, MONTHS.findIndex((month) => lower.includes(month)) + 1, day)];
  if (kind.number) return [number(written.replaceAll(",", ""))];
  if (!kind.spelled) return [];
  const value = (word: string): number => (TENS.includes(word) ? 10 * (TENS.indexOf(word) + 2) : SMALL.indexOf(word));
  return [String(lower.split(/[ -]/).reduce((sum, word) => sum + value(word), 0))];
}

function figuresOf(text: string): Figure[] {
  const typed = text.normalize("NFKC").replaceAll("\\", "").replace(/\s+/g, " ");
  return [...typed.matchAll(FIGURE)]
    .map(({ 0: written, groups = {} }) => ({ written, readings: readingsOf(written, groups) }))
    .filter(({ readings }) => readings.length > 0);
}

/** All that these texts bear out. A date bears out its month and its year too, and 4,500 may be two cells of CSV. */
export function figuresSupportedBy(texts: string[]): Set<string> {
  const figures = texts.flatMap((text) => [...figuresOf(text), ...figuresOf(text.replace(/(?<=\d),(?=\d)/g, " | "))]);
  return new Set(
    figures.flatMap(({ readings }) =>
      readings.flatMap((reading) => {
        const [year, month, day] = reading.split("/");
        return month ? [reading, `${year}`, `${year}/${month}/`, `/${month}/${day}`] : [reading];
      }),
    ),
  );
}

/** "One" is left out, since it is seldom a count. */
export const figuresClaimed = (claim: string): Figure[] =>
  figuresOf(claim).filter(({ written }) => !/^one$/i.test(written));

export const unsupported = (figures: Figure[], ...supported: Set<string>[]): Figure[] =>
  figures.filter(({ readings }) => !readings.some((reading) => supported.some((set) => set.has(reading))));
