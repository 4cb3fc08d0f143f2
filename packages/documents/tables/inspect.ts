import type { CheckSettings } from "#api";
import { MAX_FINDINGS_PER_CHECK } from "#core";
import { clip } from "../notices.ts";
import { namedColumn, type Register, type Role, registersOf } from "./columns.ts";
import { addDays, orderShownBy, readingsOf } from "./dates.ts";
import { emptyReport, type Listed, TABLE_CHECKS, type TableCheck, type TableReport } from "./report.ts";
import { filledCount, nameKey, type Row, type Table } from "./table.ts";

const PLACEHOLDER = /^(|#?na|none|null|nil|tb[acd]|todo|unassigned|notassigned|unknown|nobody|vacant|#ref)$/;
const OUT_OF_SCOPE = /^(na|notapplicable|excluded|outofscope)$/;
const CLOSED =
  /^\P{L}*(closed|done|completed?|resolved|fixed|remediated|mitigated|treated|(risk.)?accepted|transferred|avoided|implemented|effective|approved|passed|compliant|verified|finished|cancell?ed|withdrawn|rejected|retired|terminated|archived|revoked|removed|waived|exempt|duplicate|false.positive|won.?t.?fix)(?!\p{L})/iu;
// Statuses such as "Approved - in progress" and "Completed 20%" begin like closed ones, but are open.
const UNDER_WAY = /progress|pending|partial|partly|ongoing|awaiting|(?<![\d.,])\d{1,2}([.,]\d+)? ?%/i;
// These ids may repeat, because a scanner lists a weakness once for each place where it is found.
const ADVISORY = /^(CVE|GHSA|CWE)-/i;
const TOTAL = /^(grand|sub)?totals?$/;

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
}

const isBlank = (cell: string): boolean => PLACEHOLDER.test(nameKey(cell));

function note<T>(listed: Listed<T>, item: () => T): void {
  listed.count += 1;
  if (listed.first.length < MAX_FINDINGS_PER_CHECK) listed.first.push(item());
}

function ran(report: TableReport, check: TableCheck): void {
  if (!report.ran.includes(check)) report.ran.push(check);
}

function gap(report: TableReport, check: TableCheck, reason: string): void {
  if (report.gaps.filter((other) => other.check === check).length < MAX_FINDINGS_PER_CHECK) {
    report.gaps.push({ check, reason });
  }
}

function checkOwners({ columns, rows, cell, where }: Subject, report: TableReport): void {
  if (columns.owner === undefined) return;
  ran(report, "owner");
  for (const row of rows) {
    if (isBlank(cell(row, "owner")) && !OUT_OF_SCOPE.test(nameKey(cell(row, "status")))) {
      note(report.unowned, () => ({ where: where(row) }));
    }
  }
}

function checkIds({ columns: { id: column }, rows, place }: Subject, report: TableReport): void {
  if (column === undefined) return;
  const seen = new Map<string, Row>();
  for (const row of rows) {
    const id = row.cells[column]?.trim() ?? "";
    if (isBlank(id) || (!report.settings.idColumn && ADVISORY.test(id))) continue;
    ran(report, "id");
    const key = id
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s\p{Cf}]/gu, "");
    const earlier = seen.get(key);
    if (earlier) note(report.repeated, () => ({ where: place(row), id: clip(id, 60), earlier: place(earlier) }));
    else seen.set(key, row);
  }
}

function isOpen({ cell }: Subject, row: Row, { closedStatuses }: CheckSettings): boolean {
  const status = cell(row, "status");
  if (!status) return readingsOf(cell(row, "closed"), undefined).length === 0 && nameKey(cell(row, "closed")) !== "yes";
  if (closedStatuses) return !closedStatuses.some((closed) => nameKey(closed) === nameKey(status));
  return (!CLOSED.test(status) || UNDER_WAY.test(status)) && !OUT_OF_SCOPE.test(nameKey(status));
}

function checkDeadlines(subject: Subject, report: TableReport): void {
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
  if (clocks.length === 0 || !tellsOpen) return;
  ran(report, "due");
  const open: { row: Row; due: string }[] = [];
  for (const row of rows.filter((each) => isOpen(subject, each, settings))) {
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
  const soonest = <T extends { due: string }>(items: T[]): T[] =>
    items.sort((a, b) => Number(a.due > b.due) - Number(a.due < b.due)).slice(0, MAX_FINDINGS_PER_CHECK);
  report.open = soonest([...report.open, ...soonest(open).map(({ row, due }) => ({ where: where(row), due }))]);
}

/** Leaves out what is not an item: a total, a note or a section's title. */
function isItem(row: Row, { header, columns }: Register): boolean {
  const first = row.cells.find((cell) => cell.trim()) ?? "";
  if (first.length < 20 && TOTAL.test(nameKey(first))) return false;
  if (filledCount(row) > 1 || filledCount({ cells: header }) < 3) return true;
  return /^\S*\d\S*$/.test(row.cells[columns.id ?? -1]?.trim() ?? "");
}

function subjectOf(table: Table, register: Register, report: TableReport): Subject {
  const { header, columns } = register;
  const cell = ({ cells, inherited }: Row, role: Role): string =>
    (cells[columns[role] ?? -1] || inherited?.[columns[role] ?? -1] || "").trim();
  const place = ({ number }: Row): string => `${table.unit ?? "row"} ${number}${table.name ? ` of ${table.name}` : ""}`;
  const where = (row: Row): string => (cell(row, "id") ? `${place(row)} (${clip(cell(row, "id"), 60)})` : place(row));
  const rows = register.rows.filter((row) => {
    if (!row.cells.slice(header.length).some((extra) => extra.trim())) return table.header || isItem(row, register);
    for (const check of ["owner", "due"] as const) {
      if (columns[check] !== undefined) gap(report, check, `${place(row)} has more cells than the header`);
    }
    return false;
  });
  return { header, columns, rows, cell, place, where };
}

export function holdsRows(tables: Table[]): boolean {
  return tables.some((table) => registersOf(table, {}).some(({ rows }) => rows.length > 0));
}

/** Runs every check on every table that has the columns for it. */
export function inspectTables(tables: Table[], settings: CheckSettings): TableReport {
  const report = emptyReport(settings);
  const found = new Set<string>();
  for (const table of tables) {
    if (table.fault) for (const check of TABLE_CHECKS) gap(report, check, table.fault);
    for (const register of registersOf(table, settings)) {
      for (const role of Object.keys(register.columns)) found.add(role);
      if (register.rows.length === 0) continue;
      const subject = subjectOf(table, register, report);
      checkOwners(subject, report);
      checkIds(subject, report);
      checkDeadlines(subject, report);
    }
  }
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
  return report;
}
