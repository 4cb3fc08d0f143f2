import type { CheckSettings } from "#api";
import { MAX_FINDINGS_PER_CHECK } from "#core";
import { clip } from "../notices.ts";
import { type Register, registersOf } from "./columns.ts";
import { addDays, orderShownBy, readingsOf } from "./dates.ts";
import { isPrompt } from "./filler.ts";
import { sortRows } from "./items.ts";
import {
  emptyReport,
  type Listed,
  type Checks as Report,
  TABLE_CHECKS,
  type TableCheck,
  type TableReport,
} from "./report.ts";
import { namedColumn, type Role, roleCount } from "./roles.ts";
import { isClosedStatus } from "./statuses.ts";
import { nameKey, type Row, type Table } from "./table.ts";
import { type Items, tallyRegisters } from "./tally.ts";

const PLACEHOLDER =
  /^(|#?na|none|null|nil|tb[acd]|todo|tobe(assigned|confirmed|decided|determined|agreed|advised)|x{3,}|noowner|noone|unassigned|not(yet)?(assigned|set)|unknown|nobody|vacant|#ref|#value|0)$/;
const OUT_OF_SCOPE = /^(na|notapplicable|excluded|outofscope)$/;
// These ids may repeat, because a scanner lists a weakness once for each place where it is found.
const ADVISORY = /^(CVE|GHSA|CWE)-/i;

const CHECK_OF: [Role, TableCheck][] = [
  ["id", "id"],
  ["owner", "owner"],
  ["status", "due"],
  ["due", "due"],
  ["opened", "due"],
];

/** A register that is being checked. */
interface Subject extends Register {
  cell(row: Row, role: Role): string;
  place(row: Row): string;
  /** The row's place, with its id. */
  where(row: Row): string;
  hasUnreadRows?: boolean;
  /** When each open item is due. The check on deadlines leaves this for the tally. */
  deadlines?: string[];
}

const isBlank = (cell: string): boolean => PLACEHOLDER.test(nameKey(cell)) || isPrompt(cell);

function note<T>(listed: Listed<T>, item: () => T): void {
  listed.count += 1;
  if (listed.first.length < MAX_FINDINGS_PER_CHECK) listed.first.push(item());
}

function ran(report: Report, check: TableCheck): void {
  if (!report.ran.includes(check)) report.ran.push(check);
}

function gap(report: Report, check: TableCheck, reason: string): void {
  const others = report.gaps.filter((other) => other.check === check);
  if (others.length < MAX_FINDINGS_PER_CHECK && !others.some((other) => other.reason === reason)) {
    report.gaps.push({ check, reason });
  }
}

function passOver(report: Report, check: TableCheck, where: () => string): void {
  note(report.passedOver[check], () => ({ where: where() }));
}

/** Each check says whether it found its columns. */
function checkOwners({ columns, rows, cell, where }: Subject, report: Report): boolean {
  if (columns.owner === undefined) return false;
  for (const row of rows) {
    if (isBlank(cell(row, "owner")) && !OUT_OF_SCOPE.test(nameKey(cell(row, "status")))) {
      note(report.unowned, () => ({ where: where(row) }));
    }
  }
  return true;
}

function checkIds({ columns: { id: column }, rows, place }: Subject, report: Report): boolean {
  const idOf = ({ cells }: Row): string => cells[column ?? -1]?.trim() ?? "";
  const isJudged = (id: string): boolean => !isBlank(id) && (Boolean(report.settings.idColumn) || !ADVISORY.test(id));
  if (column === undefined || !rows.some((row) => isJudged(idOf(row)))) return false;
  const seen = new Map<string, Row>();
  for (const row of rows) {
    const id = idOf(row);
    if (isBlank(id) && !row.inherited?.[column]) passOver(report, "id", () => `${place(row)}, which has no id`);
    if (!isJudged(id)) continue;
    const key = id
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s\p{Cf}]/gu, "");
    const earlier = seen.get(key);
    if (earlier) note(report.repeated, () => ({ where: place(row), id: clip(id, 60), earlier: place(earlier) }));
    else seen.set(key, row);
  }
  return true;
}

function isOpen({ cell }: Subject, row: Row, { closedStatuses }: CheckSettings): boolean {
  const status = cell(row, "status");
  if (!status || isPrompt(status))
    return readingsOf(cell(row, "closed"), undefined).length === 0 && nameKey(cell(row, "closed")) !== "yes";
  if (closedStatuses) return !closedStatuses.some((closed) => nameKey(closed) === nameKey(status));
  return !isClosedStatus(status) && !OUT_OF_SCOPE.test(nameKey(status));
}

function checkDeadlines(subject: Subject, report: Report): boolean {
  const { columns, rows, cell, where } = subject;
  const { settings } = report;
  const clocks = [
    { role: "due" as const, days: 0 },
    ...(settings.closeWithinDays ? [{ role: "opened" as const, days: settings.closeWithinDays }] : []),
  ]
    .filter(({ role }) => columns[role] !== undefined)
    .map((clock) => ({
      ...clock,
      order: settings.dateOrder ?? orderShownBy(rows.map((row) => cell(row, clock.role))),
    }));
  const tellsOpen = columns.status !== undefined || (!settings.statusColumn && columns.closed !== undefined);
  if (clocks.length === 0 || !tellsOpen) return false;
  const open: { row: Row; due: string }[] = [];
  for (const row of rows.filter((each) => isOpen(subject, each, settings))) {
    if (clocks.every(({ role }) => isBlank(cell(row, role))))
      passOver(report, "due", () => `${where(row)}, which is open and has no date`);
    const deadlines = clocks.flatMap(({ role, days, order }) => {
      const value = cell(row, role);
      if (isBlank(value)) return [];
      const readings = readingsOf(value, order);
      const found = (): { where: string; value: string } => ({ where: where(row), value: clip(value, 60) });
      if (readings.length === 0) note(report.unreadable, found);
      if (readings.length > 1) note(report.ambiguous, () => ({ ...found(), readings }));
      return readings.length === 1 ? readings.map((date) => addDays(date, days)) : [];
    });
    const due = deadlines.filter((date) => !date.startsWith("+")).sort()[0];
    if (!due) continue;
    open.push({ row, due });
    report.openByDay[due] = (report.openByDay[due] ?? 0) + 1;
  }
  subject.deadlines = open.map(({ due }) => due);
  const soonest = <T extends { due: string }>(items: T[]): T[] =>
    items.sort((a, b) => Number(a.due > b.due) - Number(a.due < b.due)).slice(0, MAX_FINDINGS_PER_CHECK);
  report.open = soonest([...report.open, ...soonest(open).map(({ row, due }) => ({ where: where(row), due }))]);
  return true;
}

const CHECKS: Record<TableCheck, (subject: Subject, report: Report) => boolean> = {
  owner: checkOwners,
  id: checkIds,
  due: checkDeadlines,
};

function subjectOf(table: Table, register: Register, report: Report): Subject {
  const { header, columns, doubtful } = register;
  const cell = ({ cells, inherited }: Row, role: Role): string =>
    (cells[columns[role] ?? -1] || inherited?.[columns[role] ?? -1] || "").trim();
  const place = ({ number }: Row): string => `${table.unit ?? "row"} ${number}${table.name ? ` of ${table.name}` : ""}`;
  const where = (row: Row): string => (cell(row, "id") ? `${place(row)} (${clip(cell(row, "id"), 60)})` : place(row));
  if (table.header) return { ...register, cell, place, where };
  const { items, overlong, stray, remarks } = sortRows(register);
  for (const check of TABLE_CHECKS.filter((each) => columns[each] !== undefined)) {
    for (const row of overlong) gap(report, check, `${place(row)} has more cells than the header`);
    for (const row of stray) passOver(report, check, () => `${place(row)}, which has one cell`);
    for (const row of remarks) passOver(report, check, () => `${place(row)}, which reads as a note`);
    if (doubtful) passOver(report, check, () => `${place(doubtful)}, which reads as guidance`);
  }
  for (const check of TABLE_CHECKS) {
    const roles = check === "due" ? (["status", "due", "opened", "closed"] as const) : [check];
    const row = register.rows.find(
      ({ uncomputed }) => uncomputed && roles.some((role) => uncomputed[columns[role] ?? -1]),
    );
    if (row) gap(report, check, `${place(row)} has a formula with no stored result`);
  }
  return { header, columns, rows: items, cell, place, where, hasUnreadRows: overlong.length > 0 };
}

/** Why a person would expect a check to have run on a table that lacks its columns, if they would. */
function expectationOf(check: TableCheck, { columns }: Subject): string | undefined {
  if (check === "owner" && columns.due !== undefined && roleCount(columns) > 1) return "has no column for owners";
  return check === "due" && columns.due !== undefined ? "has no column that tells whether an item is open" : undefined;
}

export function holdsRows(tables: Table[]): boolean {
  return tables.some((table) => registersOf(table, {}).some(({ rows }) => rows.length > 0));
}

/** Runs every check on every table that has the columns for it. `unread` names what may hold further tables. */
export function inspectTables(tables: Table[], settings: CheckSettings, unread?: string): TableReport {
  const report = emptyReport(settings);
  const found = new Set<string>();
  const lacking: [TableCheck, string, string | undefined][] = [];
  const counted: Items[] = [];
  for (const table of tables) {
    if (table.fault) for (const check of TABLE_CHECKS) gap(report, check, table.fault);
    for (const register of registersOf(table, settings)) {
      for (const role of Object.keys(register.columns)) found.add(role);
      const subject = subjectOf(table, register, report);
      const [first] = subject.rows;
      if (!first) continue;
      for (const check of TABLE_CHECKS) {
        if (CHECKS[check](subject, report)) ran(report, check);
        else lacking.push([check, `the table from ${subject.place(first)}`, expectationOf(check, subject)]);
      }
      const isPartial = Boolean(table.fault || subject.hasUnreadRows);
      counted.push({
        ...subject,
        name: table.name ?? (table.unit === "line" ? `the table from ${subject.place(first)}` : undefined),
        isPartial,
        isOpen: (row) => isOpen(subject, row, settings),
      });
    }
  }
  for (const [check, table, expectation] of lacking) {
    if (expectation && report.ran.includes(check)) gap(report, check, `${table} ${expectation}`);
    else passOver(report, check, () => `${table}, which has no column for this`);
  }
  if (unread) for (const check of TABLE_CHECKS) passOver(report, check, () => unread);
  for (const [role, check] of CHECK_OF) {
    const named = namedColumn(settings, role);
    if (named && !found.has(role)) gap(report, check, `no table has the column "${named}"`);
  }
  if (settings.closeWithinDays && !settings.openedColumn && !found.has("opened")) {
    gap(report, "due", "no table has a column for the day that an item was opened");
  }
  const timed = settings.dueColumn ?? settings.closeWithinDays;
  if (timed && !settings.statusColumn && !found.has("status") && !found.has("closed")) {
    gap(report, "due", "no table has a column that tells whether an item is open");
  }
  return { ...report, ...tallyRegisters(counted, settings.dateOrder) };
}
