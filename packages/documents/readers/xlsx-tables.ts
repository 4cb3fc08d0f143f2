import { oneLine } from "#core";
import { headerOf, registersOf } from "../tables/columns.ts";
import { filledCount, markdownTable, type Row, type Table } from "../tables/table.ts";
import { escapeLineStart } from "./markdown-text.ts";
import { type Range, rangeOf } from "./xlsx-address.ts";
import type { SheetRow } from "./xlsx-sheet.ts";
import { escaped } from "./xlsx-text.ts";
import type { XmlNode } from "./xml.ts";

/** How many empty columns of a sheet are tried as the edge of a table. */
const MAX_GAPS = 8;

const isShown = ({ markdown }: SheetRow): boolean => markdown.some((cell) => cell.trim());

function columnsFrom(rows: SheetRow[], from: number, to?: number): SheetRow[] {
  const cut = ({ number, cells, markdown, stored, inherited, spans }: SheetRow): SheetRow => ({
    number,
    cells: cells.slice(from, to),
    markdown: markdown.slice(from, to),
    stored: stored.slice(from, to),
    inherited: inherited?.slice(from, to),
    spans: spans?.slice(from, to),
  });
  return rows.map(cut).filter(isShown);
}

/** An empty column may only space out one table. The sides are two tables if their rows do not belong together. */
function areApart(left: Row[], right: Row[]): boolean {
  const [ours, theirs] = [registersOf({ rows: left }, {})[0], registersOf({ rows: right }, {})[0]];
  if (!ours?.rows.length || !theirs?.rows.length || Object.keys(ours.columns).length === 0) return false;
  if (ours.columns.id !== undefined && theirs.columns.id !== undefined) return true;
  const headerEnd = (rows: Row[]): number | undefined => {
    const filled = rows.filter(filledCount);
    const { index, depth } = headerOf(filled);
    return filled[index + depth - 1]?.number;
  };
  const numbers = new Set(left.flatMap((row) => (filledCount(row) || row.inherited?.some(Boolean) ? row.number : [])));
  return headerEnd(left) !== headerEnd(right) || theirs.rows.filter(({ number }) => !numbers.has(number)).length > 1;
}

/** Parts tables that stand side by side. `ranges` are those that were formatted as tables. */
function sideBySide(rows: SheetRow[], ranges: Range[], offset = 0): [SheetRow[], number][] {
  const used: boolean[] = [];
  for (const { markdown } of rows) for (const [column, cell] of markdown.entries()) used[column] ||= cell.trim() !== "";
  const isEdge = (column: number): boolean => {
    const [before, after] = [
      ranges.filter(({ to }) => to.column < column),
      ranges.filter(({ from }) => from.column === column),
    ];
    const crossed = ranges.some(({ from, to }) => from.column < column && to.column >= column);
    return !crossed && before.some((a) => after.some((b) => a.from.row <= b.to.row && b.from.row <= a.to.row));
  };
  const starts = [...used.keys()].filter(
    (column) => column > used.indexOf(true) && used[column] && (!used[column - 1] || isEdge(column + offset)),
  );
  for (const column of starts.slice(0, MAX_GAPS)) {
    const [left, right] = [columnsFrom(rows, 0, column), columnsFrom(rows, column)];
    if (isEdge(column + offset) || areApart(left, right)) {
      return [[left, offset], ...sideBySide(right, ranges, offset + column)];
    }
  }
  return [[rows, offset]];
}

/** Starts a new group at each row for which `starts` holds. */
function grouped<T>(rows: T[], starts: (row: T, index: number) => boolean): T[][] {
  const groups: T[][] = [];
  for (const [index, row] of rows.entries()) {
    if (index === 0 || starts(row, index)) groups.push([]);
    groups.at(-1)?.push(row);
  }
  return groups;
}

/** The tables that a sheet's layout shows. The checks find those that only a header shows, as they do in any format. */
export function tablesOf(rows: SheetRow[], tables: XmlNode[]): SheetRow[][] {
  const ranges = tables.flatMap(({ attributes }) =>
    attributes.headerRowCount === "0" ? [] : rangeOf(attributes.ref ?? ""),
  );
  return sideBySide(rows.filter(isShown), ranges).flatMap(([side, offset], index, sides) => {
    const end = sides[index + 1]?.[1] ?? Number.POSITIVE_INFINITY;
    const tops = ranges
      .filter(({ from }) => from.column >= offset && from.column < end)
      .map(({ from }) => from.row + 1);
    const first = Math.min(...tops);
    return grouped(side, ({ number }) => number > first && tops.includes(number));
  });
}

/** What the checks get. */
export function checkedTable(name: string, sheetRows: SheetRow[]): Table {
  const rows = sheetRows.map(({ number, cells, stored, inherited, spans }): Row => {
    const lacksResult = (cell: string, column: number): boolean => cell !== "" && stored[column]?.value === undefined;
    const row = { number, cells, inherited, spans };
    return cells.some(lacksResult) ? { ...row, uncomputed: cells.map(lacksResult) } : row;
  });
  return { name, rows };
}

/** A row after an empty one that looks like a header: words alone, in bold above plain cells or above numbers. */
function looksLikeHeader(row: SheetRow, before: SheetRow | undefined, next: SheetRow | undefined): boolean {
  if (!before || next?.number !== row.number + 1) return false;
  if (row.number === before.number + 1 && filledCount(before) > 1) return false;
  const cells = row.stored.filter((cell) => cell !== undefined);
  if (cells.length < 2 || cells.some(({ value }) => typeof value !== "string" || /\d/.test(value))) return false;
  if (next.markdown.some((cell, column) => cell && !row.markdown[column])) return false;
  if (cells.every(({ look }) => look.bold)) return next.stored.some((cell) => cell && !cell.look.bold);
  const isNumber = (cell: SheetRow["stored"][number]): boolean => typeof cell?.value === "number";
  return (
    row.number > before.number + 1 &&
    next.stored.some(isNumber) &&
    !before.stored.some((cell, column) => isNumber(cell) && isNumber(next.stored[column]))
  );
}

const paragraph = ({ cells }: Row): string => escapeLineStart(cells.join(" ").replace(/\s+/g, " ").trim());

/** Titles above a table become paragraphs, so that the table starts with its header, on one row. */
function tableMarkdown(rows: Row[]): string[] {
  if (rows.length === 0) return [];
  const { index, depth, names } = headerOf(rows);
  const above = rows.slice(0, index);
  const isTitle = (row: Row | undefined): boolean => row !== undefined && filledCount(row) === 1;
  const blocks = grouped(above, (row, at) => isTitle(row) || isTitle(above[at - 1]));
  return [
    ...blocks.flatMap((block) => (isTitle(block[0]) ? block.map(paragraph) : markdownTable(block))),
    markdownTable([{ cells: names }, ...rows.slice(index + depth)]),
  ];
}

export function sheetMarkdown(name: string, tables: SheetRow[][]): string {
  const blocks = tables.flatMap((table) => {
    const rows = table.map(
      ({ number, markdown, inherited, spans }): Row => ({ number, cells: markdown, inherited, spans }),
    );
    const lastItems = new Set(registersOf({ rows }, {}).map((register) => register.rows.at(-1)));
    const { index, depth } = headerOf(rows);
    const starts = new Set<number>();
    for (const [at, row] of table.entries()) {
      if (at === 0) continue;
      if (!lastItems.has(rows[at - 1]) && !(at > index + depth && looksLikeHeader(row, table[at - 1], table[at + 1])))
        continue;
      // A title after an empty row belongs to the table below it.
      const [title, above] = [rows[at - 1], rows[at - 2]];
      const isTitled = title && above && filledCount(title) === 1 && title.number > above.number + 1;
      if (!starts.has(at - 1)) starts.add(isTitled ? at - 1 : at);
    }
    return grouped(rows, (_, at) => starts.has(at)).flatMap(tableMarkdown);
  });
  return [`## ${escaped(oneLine(name)).replace(/ (?=#+$)/, " \\")}`, ...blocks].join("\n\n");
}
