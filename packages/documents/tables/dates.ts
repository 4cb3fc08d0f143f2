import type { CheckSettings } from "#api";

export type DateOrder = CheckSettings["dateOrder"];

const MONTHS = "january february march april may june july august september october november december".split(" ");
const TIME = /(?:t|,? +(?:at +)?)\d{1,2}:\d{2}.*$/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +/;
const YEAR_FIRST = /^(\d{4})(?:[-/.](\d{1,2})[-/.](\d{1,2})|(\d{2})(\d{2}))$/;
const YEAR_LAST = /^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})$/;
const DAY_THEN_NAME = /^(?<day>\d{1,2})(?:st|nd|rd|th)?[-/. ]*(?:of )?(?<name>[a-z]{3,})[-/., ]*(?<year>\d{4}|\d{2})$/;
const NAME_THEN_DAY = /^(?<name>[a-z]{3,})[-/. ]+(?<day>\d{1,2})(?:st|nd|rd|th)?[-/., ]+(?<year>\d{4}|\d{2})$/;
const PERIODS = [
  /^(?<unit>[qh])(?<nth>[1-4])(?:[-/., ]*| of )'?(?<year>20\d\d|\d\d)$/,
  /^(?<nth>[1-4])(?<unit>[qh])[-/ ]?'?(?<year>20\d\d|\d\d)$/,
  /^(?<year>20\d\d)[-/. ]*(?<unit>[qh])(?<nth>[1-4])$/,
  /^(?<name>[a-z]{3,})(?:[-/., ]*(?=\d{4})|-| ?['’])(?<year>20\d\d|\d\d)$/,
  /^(?<year>20\d\d)[-/ ](?<name>[a-z]{3,})$/,
  /^(?<year>20\d\d)(?:[-/](?<month>\d{1,2}))?$/,
  /^(?<month>\d{1,2})[-/.](?<year>20\d\d)$/,
];
// A date whose cell has lost its format: Excel counts days from 1899-12-30, and these are 2009 to 2064.
const SERIAL = /^[45]\d{4}(?:[.,]\d+)?$/;

function isoDate(year = "", month: string | number = "", day = ""): string | undefined {
  const date = `${year.padStart(4, "20")}-${String(month).padStart(2, "0")}-${day.padStart(2, "0")}`;
  return new Date(date).toJSON()?.startsWith(date) ? date : undefined;
}

/** The last day of a quarter, half-year, month or year. "Mar 26" could be a day, so a short year needs its mark. */
function endOfPeriod(given: string): string | undefined {
  const text = given.replace(/^(by )?(the )?(end([- ]of)?[- ])?/, "");
  const { unit, nth, name, month, year } = PERIODS.map((form) => form.exec(text)?.groups).find(Boolean) ?? {};
  const last = name
    ? MONTHS.findIndex((full) => full.startsWith(name)) + 1
    : Number(unit ? Number(nth) * (unit === "q" ? 3 : 6) : (month ?? 12));
  if (!year || last < 1 || last > 12) return undefined;
  return new Date(Date.UTC(Number(year.padStart(4, "20")), last, 0)).toISOString().slice(0, 10);
}

/** The date that a cell would be under each order. */
function underEachOrder(cell: string): Record<NonNullable<DateOrder>, string | undefined> {
  const text = cell
    .slice(0, 80)
    .normalize("NFKC")
    .toLowerCase()
    .trim()
    .replace(/^'/, "")
    .replace(WEEKDAY, "")
    .replace(TIME, "");
  const certain = SERIAL.test(text) ? addDays("1899-12-30", Number.parseInt(text, 10)) : endOfPeriod(text);
  if (certain) return { "day-first": certain, "month-first": certain };
  const [, first, second, lastYear] = YEAR_LAST.exec(text) ?? [];
  if (lastYear)
    return { "day-first": isoDate(lastYear, second, first), "month-first": isoDate(lastYear, first, second) };
  const [firstYear, month, dayOfMonth] = YEAR_FIRST.exec(text)?.slice(1).filter(Boolean) ?? [];
  const { day, name, year } = (DAY_THEN_NAME.exec(text) ?? NAME_THEN_DAY.exec(text))?.groups ?? {};
  const date = name
    ? isoDate(year, MONTHS.findIndex((full) => full.startsWith(name)) + 1, day)
    : isoDate(firstYear, month, dayOfMonth);
  return { "day-first": date, "month-first": date };
}

/** The ISO dates that a cell may mean: none if it is no date, and two if nothing settles its order. */
export function readingsOf(cell: string, order: DateOrder): string[] {
  const dates = underEachOrder(cell);
  return [...new Set(order ? [dates[order]] : Object.values(dates))].filter((date) => date !== undefined);
}

/** Infers a column's date order: some of its dates must fit only that order, and none only the other. */
export function orderShownBy(cells: string[]): DateOrder {
  const shown = new Set<DateOrder>();
  for (const cell of new Set(cells)) {
    const { "day-first": dayFirst, "month-first": monthFirst } = underEachOrder(cell);
    if (!dayFirst !== !monthFirst) shown.add(dayFirst ? "day-first" : "month-first");
  }
  return shown.size === 1 ? [...shown][0] : undefined;
}

export function addDays(date: string, days: number): string {
  return new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, -14);
}
