import { createHash } from "node:crypto";
import { MAX_COMPARED_ROWS, MAX_FINDINGS_PER_CHECK, MAX_TALLIED_REGISTERS, MAX_TALLIED_VALUES } from "#core";
import { clip } from "../notices.ts";
import { controlsIn } from "./controls.ts";
import { type DateOrder, orderShownBy, readingsOf } from "./dates.ts";
import { type ByQuarter, ROW_HASH_CHARS, type Tally } from "./report.ts";
import type { Columns, Role } from "./roles.ts";
import { nameKey, type Row } from "./table.ts";

/** A table's items, with what the checks made of them. */
export interface Items {
  name: string | undefined;
  header: string[];
  columns: Columns;
  rows: Row[];
  /** Whether some of its rows could not be read. */
  isPartial: boolean;
  cell(row: Row, role: Role): string;
  where(row: Row): string;
  isOpen(row: Row): boolean;
  /** The day on which each open item is due, where that can be told. Undefined if the table has no deadlines. */
  deadlines?: string[];
}

const SEVERITY = [
  /^(severity|severitylevel|(risk|finding|incident|vulnerability|cvss)severity)$/,
  /^(residual|current)(risk)?(level|rating)$/,
  /^(inherent|overall|adjusted|original)?risk(level|rating|tier)$/,
  /^(criticality|priority|rating|tier|residualrisk)$/,
];
const NAMES_ITEMS =
  /^(risk|control|finding|incident|vendor|supplier|(sub)?processor|provider|asset|system|vulnerability|user|account|employee)s?(name)?$/;
const COUNTER = /^(#|no|nr|sno|row)$/;

const keysOf = (header: string[]): string[] => header.map((name) => nameKey(name.slice(0, 200).replace(/\(.*\)/s, "")));
const hashOf = (text: string): string => createHash("sha256").update(text).digest("base64url").slice(0, ROW_HASH_CHARS);
const tidy = (cell = ""): string => cell.replace(/\s+/g, " ").trim();
const labelOf = (cell?: string): string => clip(tidy(cell).replaceAll("\0", ""), 40).toWellFormed();

const severityColumn = (keys: string[]): number | undefined =>
  SEVERITY.map((pattern) => keys.findIndex((key) => pattern.test(key))).find((column) => column >= 0);

/** A policy's table of revisions or of terms is no register. A CSV file, whose table has no name, or a lone sheet always is. */
function isRegister({ name, header, columns }: Items, isAlone: boolean): boolean {
  const keys = keysOf(header);
  if (/^(version|revision|rev)(no|number)?$/.test(keys[0] ?? "")) return false;
  const tracked = [columns.id, columns.status, columns.due, severityColumn(keys)].some((at) => at !== undefined);
  return (
    tracked ||
    !name ||
    (isAlone && name.startsWith("sheet ")) ||
    NAMES_ITEMS.test(keys[0] ?? "") ||
    keys.some((key) => key.endsWith("implemented"))
  );
}

/** Commonest first. Spellings that differ in case or punctuation are one value, and the rarest values are summed. */
function countValues(values: string[]): [string, number][] {
  const counts = new Map<string, [string, number]>();
  for (const value of values) {
    const key = nameKey(value) || value.trim();
    const entry = counts.get(key) ?? [labelOf(value) || "(blank)", 0];
    entry[1] += 1;
    counts.set(key, entry);
  }
  const sorted = [...counts.values()].sort((a, b) => b[1] - a[1]);
  const others = sorted.splice(MAX_TALLIED_VALUES).reduce((sum, [, count]) => sum + count, 0);
  return others > 0 ? [...sorted, ["(other values)", others]] : sorted;
}

function countQuarters(cells: string[], given: DateOrder): ByQuarter {
  const order = given ?? orderShownBy(cells);
  const counted: ByQuarter = { quarters: {}, undated: 0 };
  for (const cell of cells) {
    // A bare year reads as its last day, which suits a deadline but names no quarter.
    const days = /^\d{4}$/.test(cell) ? [] : readingsOf(cell, order);
    const [quarter, ...others] = new Set(
      days.map((day) => `${day.slice(0, 4)}-Q${Math.ceil(Number(day.slice(5, 7)) / 3)}`),
    );
    if (quarter && others.length === 0) counted.quarters[quarter] = (counted.quarters[quarter] ?? 0) + 1;
    else counted.undated += 1;
  }
  return counted;
}

/** Tables with one header, such as one for each chapter, are one register. */
function tallyOf(tables: [Items, ...Items[]], dateOrder: DateOrder, compared: boolean): Tally {
  const [{ name, header, columns, cell, isOpen }] = tables;
  const keys = keysOf(header);
  const rows = tables.flatMap((table) => table.rows);
  const tally: Tally = { name: name ?? "", shape: hashOf(keys.toSorted().join()), rows: rows.length };
  if (tables.some(({ isPartial }) => isPartial)) tally.isPartial = true;

  const controls = controlsIn(header, rows, columns.status);
  const ticked = controls?.statusOf;
  if (ticked || columns.status !== undefined) {
    tally.byStatus = countValues(rows.map((row) => ticked?.(row) ?? cell(row, "status")));
  }
  const severity = severityColumn(keys);
  if (severity !== undefined) {
    tally.bySeverity = countValues(rows.map(({ cells, inherited }) => cells[severity] || inherited?.[severity] || ""));
  }
  if (controls) {
    const missing = tables.flatMap(({ rows, where }) =>
      rows.filter((row) => controls.standingOf(row) === "missing").map((row) => ({ row, where })),
    );
    const standings = rows.map(controls.standingOf);
    tally.controls = {
      missing: {
        first: missing.slice(0, MAX_FINDINGS_PER_CHECK).map(({ row, where }) => ({ where: where(row) })),
        count: missing.length,
      },
      excluded: missing.filter(({ row }) => controls.isExcluded(row)).length,
      partly: standings.filter((standing) => standing === "partly").length,
      unstated: standings.filter((standing) => !standing).length,
    };
  }
  if (!ticked && (columns.status !== undefined || columns.closed !== undefined))
    tally.open = rows.filter(isOpen).length;
  const quartersOf = (some: Row[], role: Role): ByQuarter =>
    countQuarters(
      some.map((row) => cell(row, role)),
      dateOrder ?? orderShownBy(rows.flatMap((row) => [cell(row, "opened"), cell(row, "closed"), cell(row, "due")])),
    );
  if (columns.opened !== undefined) tally.opened = quartersOf(rows, "opened");
  if (columns.closed !== undefined) {
    const closed = rows.filter((row) => !isOpen(row));
    tally.closed = quartersOf(closed, "closed");
  }
  if (tables.every(({ deadlines }) => deadlines)) {
    const byDay: Record<string, number> = {};
    for (const day of tables.flatMap(({ deadlines = [] }) => deadlines)) byDay[day] = (byDay[day] ?? 0) + 1;
    tally.openByDay = byDay;
  }
  if (compared) Object.assign(tally, marksOf(keys, rows, columns.id));
  return tally;
}

/** A row's hash depends neither on its place nor on the order of the columns. */
function marksOf(keys: string[], rows: Row[], idColumn: number | undefined): Pick<Tally, "marks" | "key"> {
  const content = keys.flatMap((key, column) => (COUNTER.test(key) ? [] : column));
  const [first = 0] = content;
  const firstTellsApart = new Set(rows.map(({ cells }) => tidy(cells[first]))).size === rows.length;
  const column = idColumn ?? (firstTellsApart ? first : undefined);
  const marks = rows.map(({ cells }) => {
    const filled = content.flatMap((at) => (tidy(cells[at]) ? `${keys[at]}=${tidy(cells[at])}` : []));
    return hashOf(filled.sort().join("\n")) + labelOf(cells[column ?? -1]);
  });
  return { marks, ...(column !== undefined && { key: labelOf(keys[column]) }) };
}

/** The counts of a file's largest registers, in the file's order, and how many more it has. */
export function tallyRegisters(tables: Items[], dateOrder: DateOrder): { registers: Tally[]; untallied: number } {
  const groups = new Map<string, [Items, ...Items[]]>();
  for (const table of tables.filter((each) => isRegister(each, tables.length === 1))) {
    const shape = JSON.stringify([keysOf(table.header), table.columns]);
    const group = groups.get(shape);
    if (group) group.push(table);
    else groups.set(shape, [table]);
  }
  const sized = [...groups.values()].map((group) => ({
    group,
    size: group.reduce((sum, { rows }) => sum + rows.length, 0),
  }));
  const largest = sized.toSorted((a, b) => b.size - a.size).slice(0, MAX_TALLIED_REGISTERS);
  let room = MAX_COMPARED_ROWS;
  const registers = sized
    .filter((each) => largest.includes(each))
    .map(({ group, size }) => {
      const compared = size <= room;
      if (compared) room -= size;
      return tallyOf(group, dateOrder, compared);
    });
  return { registers, untallied: sized.length - registers.length };
}
