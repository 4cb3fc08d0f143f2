import type { ByQuarter, Tally } from "#documents";

/** A number with how many rows could not be judged for it, or the reason that there is none. */
export type Count = { value: number; unjudged: number } | { why: string };

export interface Counts {
  rows: Count;
  open: Count;
  opened: Count;
  closed: Count;
  overdue: Count;
  /** Only in a table of controls. */
  notImplemented?: Count;
}

export const NO_COLUMN = "the table lacks the columns";

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** To find none while some rows could not be judged is not to know. */
function counted(value: number, unjudged: number, lack: string): Count {
  if (value > 0 || unjudged === 0) return { value, unjudged };
  return { why: `none found, but ${unjudged} ${unjudged === 1 ? "row has" : "rows have"} no ${lack}` };
}

const inQuarter = (dated: ByQuarter | undefined, period: string): Count =>
  dated ? counted(dated.quarters[period] ?? 0, dated.undated, "readable date") : { why: NO_COLUMN };

function overdue({ open = 0, openByDay }: Tally, dueBefore: string): Count {
  if (!openByDay) return { why: NO_COLUMN };
  const late = sum(Object.entries(openByDay).map(([day, items]) => (day < dueBefore ? items : 0)));
  return counted(late, Math.max(0, open - sum(Object.values(openByDay))), "readable due date");
}

/** The day after the period, or today while the period lasts. An open item that was due before it is overdue. */
export function cutOff(period: string, today: string): string {
  const [year, quarter] = [Number(period.slice(0, 4)), Number(period.slice(-1))];
  if (year > Number(today.slice(0, 4))) return today;
  const next =
    quarter === 4
      ? `${String(year + 1).padStart(4, "0")}-01-01`
      : `${period.slice(0, 4)}-${String(3 * quarter + 1).padStart(2, "0")}-01`;
  return next < today ? next : today;
}

export function countsOf(tally: Tally, period: string, today: string): Counts {
  const { rows, open, controls, isPartial } = tally;
  const counts: Counts = {
    rows: { value: rows, unjudged: 0 },
    open: open === undefined ? { why: NO_COLUMN } : { value: open, unjudged: 0 },
    opened: inQuarter(tally.opened, period),
    closed: inQuarter(tally.closed, period),
    overdue: overdue(tally, cutOff(period, today)),
    ...(controls && { notImplemented: counted(controls.missing.count, controls.unstated, "status") }),
  };
  for (const [name, count] of Object.entries(counts) as [keyof Counts, Count][]) {
    if (isPartial && "value" in count && count.value === 0) counts[name] = { why: "some rows could not be read" };
  }
  return counts;
}
