import type { CheckSettings } from "#api";
import { explainsColumns, mayBeItem } from "./filler.ts";
import { type Header, headerAround, headerOf, plainLabels, rolesIn } from "./header.ts";
import { type Columns, columnsOf, roleCount } from "./roles.ts";
import { filledCount, type Row, type Table } from "./table.ts";

export { headerOf } from "./header.ts";

/** Rows under one header, and the column that has each role. */
export interface Register {
  header: string[];
  columns: Columns;
  rows: Row[];
  /** A row under the header that reads as guidance, but may be an item. */
  doubtful?: Row;
}

const shapeOf = ({ cells }: Row): string => cells.flatMap((cell, column) => (cell.trim() ? column : [])).join();

/** Whether a row after an empty one begins a much narrower table, such as a legend. */
function beginsSideTable(row: Row, next: Row | undefined, { names }: Header): boolean {
  const width = filledCount(row);
  if (width < 2 || width > filledCount({ cells: names }) / 2 || row.cells.some((cell) => /\d/.test(cell))) return false;
  return next?.number === row.number + 1 && shapeOf(next) === shapeOf(row);
}

/** Whether a row is a header with an id under it, which a form of labels and values is not. */
function headsIds(row: Row, next: Row | undefined, settings: CheckSettings): boolean {
  const columns = columnsOf(plainLabels(row), settings);
  return roleCount(columns) > 1 && next?.number === row.number + 1 && /\d/.test(next.cells[columns.id ?? -1] ?? "");
}

function registerOf(
  { names, labels }: Pick<Header, "names" | "labels">,
  rows: Row[],
  settings: CheckSettings,
): Register {
  const columns = columnsOf(labels, settings, rows);
  // Two columns that start with "Owner" are a form: labels on the left, and their values on the right.
  const isForm = filledCount({ cells: names }) === 2 && roleCount(columns) === 1 && columns.owner === 0;
  // So is a table that runs sideways, with "Owner" and "Status" under "ID".
  const under = rows.slice(0, 30).map(({ cells }) => cells[columns.id ?? -1] ?? "");
  const isSideways = roleCount(columns) === 1 && rolesIn({ number: 0, cells: under }, settings) > 1;
  return { header: names, columns: (isForm && !settings.ownerColumn) || isSideways ? {} : columns, rows };
}

function registersIn(rows: Row[], settings: CheckSettings): Register[] {
  if (rows.length === 0) return [];
  const first = headerOf(rows, settings);
  const found: [Header, Row[]][] = [[first, []]];
  const firstNames = new Set(first.names);
  const doubtful = new Map<Header, Row>();
  for (let at = first.index + first.depth; at < rows.length; at++) {
    const [header, items] = found.at(-1) as [Header, Row[]];
    const row = rows[at] as Row;
    const repeats = ({ cells }: Row): boolean => cells.every((name, column) => name === (row.cells[column] ?? ""));
    if (rows.slice(header.index, header.index + header.depth).some(repeats)) continue;
    if (items.length === 0 && !doubtful.has(header) && explainsColumns(row, rows[at + 1])) {
      if (mayBeItem(row)) doubtful.set(header, row);
      continue;
    }
    const before = rows[at - 1] as Row;
    const followsGap = row.number > before.number + 1;
    const followsTitle = filledCount(before) < filledCount(row) / 2 && !row.cells.some((cell) => /\d/.test(cell));
    const namesAgain = row.cells.filter((cell) => cell && firstNames.has(cell)).length > 2;
    const isHeader = (followsGap || followsTitle || namesAgain) && rolesIn(row, settings) > 1;
    if (isHeader || (followsGap && items.length > 0 && beginsSideTable(row, rows[at + 1], header))) {
      const next = headerAround(rows, at, settings, items.at(-1) === before ? at - 1 : at);
      if (next.index < at) items.pop();
      found.push([next, []]);
      at = next.index + next.depth - 1;
    } else items.push(row);
  }
  // What stands above the header is a table of its own if it is wider than a title or a form, or has a header with ids.
  const above = rows.slice(0, first.index);
  const headsItems = (row: Row, at: number): boolean => headsIds(row, above[at + 1], settings);
  const isTable = above.filter((row) => filledCount(row) > 2).length > 1 || above.some(headsItems);
  return [
    ...(isTable ? registersIn(above, settings) : []),
    ...found.map(([header, items]) => ({ ...registerOf(header, items, settings), doubtful: doubtful.get(header) })),
  ];
}

/** A table's registers: one, unless another header follows an empty row or a title. */
export function registersOf({ header, rows }: Table, settings: CheckSettings): Register[] {
  const filled = rows.filter(filledCount);
  if (!header) return registersIn(filled, settings);
  return [
    {
      header,
      rows: filled,
      columns: columnsOf(
        header.map((name) => [name]),
        settings,
        filled,
      ),
    },
  ];
}
