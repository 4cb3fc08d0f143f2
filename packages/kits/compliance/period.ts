import { z } from "zod";

/** Takes the spellings that have one reading: 2026-Q3, 2026q3, Q3 2026. */
export const period = z
  .string()
  .max(20)
  .overwrite((text) =>
    text
      .trim()
      .toUpperCase()
      .replace(/^(\d{4})[ /-]?(Q\d)$/, "$1-$2")
      .replace(/^(Q\d)[ /-]?(\d{4})$/, "$2-$1"),
  )
  .regex(/^\d{4}-Q[1-4]$/, "write a quarter, such as 2026-Q3");

/** This quarter and the seven before it, newest first. */
export function recentPeriods(now: Date): string[] {
  const current = now.getUTCFullYear() * 4 + Math.floor(now.getUTCMonth() / 3);
  return Array.from({ length: 8 }, (_, back) => `${Math.floor((current - back) / 4)}-Q${((current - back) % 4) + 1}`);
}

/** The URI that a request watches, so that it is voided when its period is filed. */
export const periodUri = (name: string): string => `compliance://periods/${name}`;

const QUARTERS = [
  ["01-01", "03-31"],
  ["04-01", "06-30"],
  ["07-01", "09-30"],
  ["10-01", "12-31"],
];

export const LONGEST_QUARTER_DAYS = 92;

/** The first and the last day of a quarter. */
export function daysOf(name: string): { first: string; last: string } {
  const [first, last] = QUARTERS[Number(name.at(-1)) - 1] ?? [];
  return { first: `${name.slice(0, 4)}-${first}`, last: `${name.slice(0, 4)}-${last}` };
}

export const lastEndedPeriod = (now: Date): string => recentPeriods(now)[1] as string;
