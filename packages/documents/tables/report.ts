import type { CheckSettings } from "#api";

export const TABLE_CHECKS = ["owner", "id", "due"] as const;
export type TableCheck = (typeof TABLE_CHECKS)[number];

/** Where a row is, as a person would look for it: `row 7 of sheet "Risks" (R-04)`. */
export interface Place {
  where: string;
}

/** The first few of something, and how many there are in all. */
export interface Listed<T> {
  first: T[];
  count: number;
}

/** What a version's tables hold under one set of settings. It does not depend on the day, so it can be stored. */
export interface TableReport {
  settings: CheckSettings;
  /** The checks that found their columns in at least one table. */
  ran: TableCheck[];
  /** What was left unchecked, where a person would expect otherwise, and why. */
  gaps: { check: TableCheck; reason: string }[];
  /** The tables and rows that gave each check nothing to judge. The first reader did not record them. */
  passedOver?: Record<TableCheck, Listed<Place>>;
  unowned: Listed<Place>;
  repeated: Listed<Place & { id: string; earlier: string }>;
  ambiguous: Listed<Place & { value: string; readings: string[] }>;
  unreadable: Listed<Place & { value: string }>;
  /** The open items that are due soonest. */
  open: (Place & { due: string })[];
  /** How many open items are due on each day. */
  openByDay: Record<string, number>;
}

export function emptyReport(settings: CheckSettings): Required<TableReport> {
  return {
    settings,
    ran: [],
    gaps: [],
    passedOver: { owner: { first: [], count: 0 }, id: { first: [], count: 0 }, due: { first: [], count: 0 } },
    unowned: { first: [], count: 0 },
    repeated: { first: [], count: 0 },
    ambiguous: { first: [], count: 0 },
    unreadable: { first: [], count: 0 },
    open: [],
    openByDay: {},
  };
}

export function uncheckedReport(settings: CheckSettings, reason: string): TableReport {
  return { ...emptyReport(settings), gaps: TABLE_CHECKS.map((check) => ({ check, reason })) };
}
