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

export interface ByQuarter {
  quarters: Record<string, number>;
  /** Rows whose date is missing, unreadable, or may be in either of two quarters. */
  undated: number;
}

export const ROW_HASH_CHARS = 8;

/** The counts of one register. A count is absent if the table lacks the columns for it. */
export interface Tally {
  name: string;
  /** A hash of its columns' names. */
  shape: string;
  rows: number;
  /** Some rows could not be read. */
  isPartial?: true;
  byStatus?: [string, number][];
  bySeverity?: [string, number][];
  open?: number;
  opened?: ByQuarter;
  closed?: ByQuarter;
  openByDay?: Record<string, number>;
  /** `excluded` counts those of the missing that are marked as not applicable. */
  controls?: { missing: Listed<Place>; excluded: number; partly: number; unstated: number };
  /** For each row, its hash and then its id. Absent from a very long register. */
  marks?: string[];
  /** The column that tells rows apart. */
  key?: string;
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
  /** Absent if nothing was counted, as by the first reader. */
  registers?: Tally[];
  /** How many smaller registers were left out. */
  untallied?: number;
}

export type Checks = Required<Omit<TableReport, "registers" | "untallied">>;

export function emptyReport(settings: CheckSettings): Checks {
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
