import { format, formatColor, getFormatDateInfo, isValidFormat, tokenize } from "numfmt";
import { WHITE } from "./legibility.ts";

type Token = ReturnType<typeof tokenize>[number];

export interface NumberFormat {
  show(value: number | string): string;
  /** The colour that the format gives a value in place of the font's, or "" for one that is not white. */
  colour?(value: unknown): string | undefined;
}

const DAYS_BEFORE_1904 = 1462;
const OPTIONS = { nbsp: false, throws: false, dateErrorNumber: true };

/** Excel keeps 15 digits, and the rest is the noise of binary fractions. */
export const numberText = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

// How many digits "General" shows depends on the column's width. Cutting them would make long ids equal.
export const GENERAL: NumberFormat = {
  show: (value) => (typeof value === "number" ? numberText(value) : value),
};

const codeOf = (tokens: Token[]): string => tokens.map(({ raw }) => raw).join("");

/** The locale in `[$€-407]` says whose currency it is. It does not change the separators. */
const withoutLocale = (section: Token[]): string => codeOf(section).replace(/\[(\$[^\]-]+)-[\w-]+\]/g, "[$1]");

/** The ISO pattern for a section that shows a date. A time, a duration or a weekday alone has none. */
function isoPattern(section: Token[]): string | undefined {
  const code = codeOf(section);
  if (/\[\$-(F800|x-sysdate)\]/i.test(code)) return "yyyy-mm-dd";
  if (!section.some(({ type }) => type === "DATETIME")) return undefined;
  // A spreadsheet takes a typed clause number such as 10.1.2 for a date, and gives it a format that shows it as typed.
  if (/^(yy\.m\.d|m\.d|d\.m|m\.yy)$/i.test(code.replace(/[\\"]/g, ""))) return undefined;
  const { year, month, hours, minutes } = getFormatDateInfo(code);
  const day = section.some(({ type, raw }) => type === "DATETIME" && /^dd?$/i.test(raw));
  if (!month || !(day || year)) return undefined;
  if (!day) return "yyyy-mm";
  return hours || minutes ? 'yyyy-mm-dd"T"hh:mm:ss' : "yyyy-mm-dd";
}

/** Puts an ISO pattern in the place of a section's date. Its condition stays, and so do words such as "UTC". */
function withPattern(section: Token[], pattern: string): string {
  const isDate = ({ type }: Token): boolean => type === "DATETIME" || type === "AMPM";
  const words = (tokens: Token[]): string => {
    const literals = tokens.filter(({ type }) => ["STRING", "ESCAPED", "CHAR", "SPACE", "PAREN"].includes(type));
    return /[a-z]{2}/i.test(literals.map(({ value }) => value).join("")) ? codeOf(literals) : "";
  };
  const condition = codeOf(section.filter(({ type }) => type === "CONDITION"));
  const [before, after] = [
    section.slice(0, section.findIndex(isDate)),
    section.slice(section.findLastIndex(isDate) + 1),
  ];
  return `${condition}${words(before)}${pattern}${words(after)}`;
}

/** Shows values as Excel does under a format code, but for dates, which are ISO. */
export function numberFormat(code: string, from1904: boolean): NumberFormat {
  if (/^(general|@|)$/i.test(code) || !isValidFormat(code)) return GENERAL;
  const sections: Token[][] = [[]];
  for (const token of tokenize(code)) {
    if (token.type === "BREAK") sections.push([]);
    else sections.at(-1)?.push(token);
  }
  const patterns = sections.map(isoPattern);
  const dated = patterns.some(Boolean);
  const rewritten = sections
    .map((section, index) => (patterns[index] ? withPattern(section, patterns[index]) : withoutLocale(section)))
    .join(";");
  const { year, month, day } = getFormatDateInfo(code);
  const shift = from1904 && (dated || year || month || day) ? DAYS_BEFORE_1904 : 0;
  const timed = patterns.some((pattern) => pattern?.includes("T"));
  return {
    colour(value) {
      const name = formatColor(code, value, OPTIONS);
      return name ? (/^(white|#ffffff)$/i.test(`${name}`) ? WHITE : "") : undefined;
    },
    show(value) {
      if (typeof value === "string") return format(rewritten, value, OPTIONS);
      // A day's fraction can fall just short of the second that was typed.
      const serial = dated ? Math.round(value * 86_400) / 86_400 : value;
      const shown = format(rewritten, serial === 0 && sections.length > 2 ? 0 : serial + shift, OPTIONS).trim();
      return timed ? shown.replace("T00:00:00", "") : shown;
    },
  };
}

/** The day number of a cell that stores its date as ISO text, as strict files do. */
export function serialOf(iso: string, from1904: boolean): number {
  const clock = /^T?(\d\d:.*?)Z?$/.exec(iso)?.[1];
  if (clock) return Date.parse(`1970-01-01T${clock}Z`) / 86_400_000;
  const moment = Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
  return moment / 86_400_000 + 25_569 - (from1904 ? DAYS_BEFORE_1904 : 0);
}
