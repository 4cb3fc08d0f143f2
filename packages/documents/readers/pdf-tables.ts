import { headerOf } from "../tables/header.ts";
import { markdownTable, type Row, type Table } from "../tables/table.ts";
import type { Fragment } from "./pdf-glyphs.ts";
import { UNKNOWN, type Words, WRAP } from "./pdf-words.ts";

export interface Cell {
  text: string;
  lines: number;
  size?: number;
  /** Set where a merged cell covers this place: to its text if it reaches down here, or else to nothing. */
  merged?: string;
}

/** What one page has of a table. */
export interface PageTable {
  rows: Cell[][];
  /** The borders of a ruled table's columns. */
  edges: number[];
  /** Only its rows are ruled, so where its columns are depends on the page's text. */
  implied?: boolean;
  /** The lines of a table that has no borders. */
  lines?: Fragment[][];
  top: number;
  /** Why its rows may not be the ones that a person sees. */
  doubt?: string | undefined;
}

const NEAR = 4;
const UNRULED = "its cells have no borders, and its spacing does not show where each ends";
const CHECKED_NAME = /\b(?:id|ref|owner|assigned|assignee|responsible|status|due|deadline)\b/i;

const empty = (): Cell => ({ text: "", lines: 0 });
const filled = (row: Cell[]): number => row.filter(({ text }) => text).length;
const keyOf = (row: Cell[] = []): string =>
  row
    .map(({ text }) => text.replaceAll(WRAP, " "))
    .filter(Boolean)
    .join("|");

/** The fullest rows give the columns. */
function columnsOf(lines: Fragment[][]): { left: number; right: number }[] {
  const width = lines.reduce((most, { length }) => Math.max(most, length), 0);
  const [first = [], ...full] = lines.filter(({ length }) => length === width);
  return first.map(({ left, right }, at) => ({
    left: full.reduce((least, line) => Math.min(least, line[at]?.left ?? least), left),
    right: full.reduce((most, line) => Math.max(most, line[at]?.right ?? most), right),
  }));
}

/** A table that is told by its gaps. Each cell goes to the column that it overlaps most. */
export function spacedTable(lines: Fragment[][]): PageTable {
  const columns = columnsOf(lines);
  const overlapsOf = ({ left, right }: Fragment): number[] =>
    columns.map((column) => Math.min(right, column.right) - Math.max(left, column.left));
  const isInOne = (cell: Fragment): boolean => overlapsOf(cell).filter((overlap) => overlap > 0).length === 1;
  const startsColumn = ({ left }: Fragment): boolean => columns.some((column) => Math.abs(column.left - left) < 1);
  const byRightEdge = new Map<number, number>();
  for (const piece of lines
    .flat()
    .flatMap((cell) => cell.pieces ?? cell)
    .filter(isInOne)) {
    const column = overlapsOf(piece).findIndex((overlap) => overlap > 0);
    for (const slack of [-0.5, 0.5]) byRightEdge.set(Math.round(piece.right + slack), column);
  }
  let clear = columns.every(({ left }, at) => left > (columns[at - 1]?.right ?? -Infinity));
  const rows = lines.map((line) => {
    const cells = columns.map(empty);
    const full = line.length === columns.length;
    // In a spreadsheet, a number at its cell's right is no further from the next cell's text than a word is.
    const apart = line.flatMap((cell) =>
      full || (isInOne(cell) && !cell.pieces?.slice(1).some((piece) => piece.left > cell.left && startsColumn(piece)))
        ? cell
        : (cell.pieces ?? cell),
    );
    let lastY = 0;
    for (const [index, fragment] of apart.entries()) {
      const overlaps = overlapsOf(fragment);
      const most = Math.max(...overlaps);
      // A short number may end where the longer ones of its column do, and yet overlap nothing of its header.
      const aligned = most > 0 ? undefined : byRightEdge.get(Math.round(fragment.right));
      const cell = cells[full ? index : (aligned ?? overlaps.indexOf(most))] ?? empty();
      if ((cell.text && line.includes(fragment)) || (aligned === undefined && !isInOne(fragment))) clear = false;
      cell.text += (cell.text && (fragment.y > lastY + 2 ? WRAP : " ")) + fragment.text;
      [cell.size, cell.lines, lastY] = [fragment.size, cell.text.split(WRAP).length, fragment.y];
    }
    return cells;
  });
  // A sparse line may be the rest of the row above it.
  clear &&= rows.every((row, at) => lines[at]?.[0]?.rest || (row[0]?.text && filled(row) * 2 >= columns.length));
  return { rows, lines, edges: [], top: lines[0]?.[0]?.y ?? 0, doubt: clear ? undefined : UNRULED };
}

/** The next page's table in the columns of this one, if it has them. */
function inColumnsOf(table: PageTable, next: PageTable): PageTable | undefined {
  const [header = [], first = []] = [table.rows[0], next.rows[0]];
  if (first.length === header.length && keyOf(first) === keyOf(header)) return next;
  // A page may have too few rows to tell that they are ruled.
  if (table.implied && next.lines) {
    const columnAt = (x: number): number => table.edges.findIndex((edge) => edge > x) - 1;
    const rows = next.lines.map((line) => {
      const cells = header.map(empty);
      for (const { text, left, right, size } of line) {
        const cell = cells[columnAt(left)];
        if (!cell || cell.text || columnAt(right) !== columnAt(left)) return [];
        Object.assign(cell, { text, size, lines: text.split(WRAP).length });
      }
      return cells;
    });
    return rows.every(({ length }) => length > 0) ? { ...next, rows } : undefined;
  }
  if (table.lines && next.lines) {
    const { rows, doubt } = spacedTable([...table.lines, ...next.lines]);
    const fits = rows[0]?.length === header.length && (!doubt || first.length === header.length);
    return fits ? { ...next, rows: rows.slice(table.lines.length), doubt } : undefined;
  }
  if (table.implied && next.implied && first.length === header.length) return next;
  // Facing pages have different margins.
  const shift = (next.edges[0] ?? 0) - (table.edges[0] ?? 0);
  const columns = next.edges.map((edge) => table.edges.findIndex((other) => Math.abs(other + shift - edge) < NEAR));
  if (columns.at(-1) !== header.length || columns.some((column, at) => column <= (columns[at - 1] ?? -1)))
    return undefined;
  const rows = next.rows.map((row) => header.map((_, at) => row[columns.indexOf(at)] ?? { ...empty(), merged: "" }));
  return { ...next, rows };
}

const spansOf = (row: Cell[]): number[] =>
  row.map((_, column) => 1 + [...row.slice(column + 1), empty()].findIndex(({ merged }) => merged !== ""));

/** Makes one row of a header that has merged cells over several, since Markdown and a later part have only one. */
function withOneHeader(rows: Row[]): Pick<Row, "cells">[] {
  if (!rows[0]?.spans?.some((span) => span > 1)) return rows;
  const { index, depth, names } = headerOf(rows);
  // A name that two rows repeat would be served once, and the other reported as left out.
  const repeats = rows
    .slice(1, depth)
    .some(({ cells }, at) => cells.some((cell, column) => cell && cell === rows[at]?.cells[column]));
  return index > 0 || repeats ? rows : [{ cells: names }, ...rows.slice(depth)];
}

/** A table, over all of its pages. */
export class PdfTable {
  readonly #whole: PageTable;
  /** The rows that begin a page. */
  readonly #afterBreak = new Set<Cell[]>();
  #lastPage: number;

  constructor(
    start: PageTable,
    private readonly page: number,
  ) {
    this.#whole = { ...start, rows: [...start.rows] };
    this.#lastPage = page;
  }

  /** Takes the table at the top of the next page, if it has the same columns. */
  continueWith(next: PageTable): boolean {
    const { rows } = this.#whole;
    const { rows: more, doubt } = inColumnsOf(this.#whole, next) ?? {};
    if (!more) return false;
    const start = more.findIndex((row, at) => keyOf(row) !== keyOf(rows[at]));
    // Names of other columns begin another table, as when a sheet is too wide for one page.
    const names = (more[0] ?? []).filter(({ text }) => text.length < 20 && CHECKED_NAME.test(text) && !/\d/.test(text));
    if (start === 0 && names.length > 1) return false;
    for (const [at, row] of (start < 0 ? [] : more.slice(start)).entries()) {
      if (at === 0) this.#afterBreak.add(row);
      rows.push(row);
    }
    this.#whole.doubt ??= doubt;
    this.#lastPage += 1;
    return true;
  }

  /** Joins the halves of each row that a page break cuts. A one-line value, such as an id, is in only one of them. */
  #mend(): Cell[][] {
    const { rows } = this.#whole;
    const short = (rows[0] ?? []).flatMap((_, at) => {
      const lines = rows
        .slice(1)
        .map((row) => row[at]?.lines ?? 0)
        .filter(Boolean);
      return lines.length > 0 && lines.filter((count) => count === 1).length >= lines.length * 0.8 ? at : [];
    });
    const mended: Cell[][] = [];
    for (const row of rows) {
      const above = mended.at(-1);
      if (!above || mended.length === 1 || !this.#afterBreak.has(row)) {
        mended.push(row);
        continue;
      }
      const alike = row.every((cell, at) => (cell.merged === "") === (above[at]?.merged === ""));
      const shared = short.filter((at) => row[at]?.text && above[at]?.text);
      if (alike && short.length > 0 && shared.length === 0) {
        mended[mended.length - 1] = above.map((cell, at) => ({
          ...cell,
          text: [cell.text, row[at]?.text].filter(Boolean).join(WRAP),
        }));
        continue;
      }
      const keyless = !row[0]?.text && Boolean(above[0]?.text || above[0]?.merged);
      if (alike && (keyless || (short.length === 0 && filled(row) < filled(above)))) {
        this.#whole.doubt ??= "a row or a merged cell seems to go on over a page break";
      }
      mended.push(row);
    }
    return mended;
  }

  /** Its Markdown, and its rows for the checks. A doubtful table gives them only the reason. */
  write(words: Words): { markdown: string; checked: Table[] } {
    const rows = this.#mend();
    const shown = rows.map((row, at) => ({
      number: at + 1,
      cells: row.map(({ text }) => words.markdown(text)),
      spans: spansOf(row),
      inherited: row.map(({ merged = "" }) => merged),
    }));
    const markdown = markdownTable(withOneHeader(shown));
    const name = `the table on ${this.#lastPage > this.page ? `pages ${this.page} to ${this.#lastPage}` : `page ${this.page}`}`;
    const unknown = markdown.includes(UNKNOWN) ? "some of its characters are not known" : undefined;
    const doubt = this.#whole.doubt ?? unknown;
    const named = rows.slice(0, 3).some((row) => CHECKED_NAME.test(keyOf(row)));
    // Prose with gaps, such as a list of contents, is no register.
    if (this.#whole.lines && !named && ((rows[0]?.length ?? 0) < 3 || rows.length < 3))
      return { markdown, checked: [] };
    if (doubt)
      return { markdown, checked: [{ name, rows: [], fault: `the rows of ${name} could not be read: ${doubt}` }] };
    const numbered = rows.map((row, at) => ({
      number: at + 1,
      cells: row.map(({ text }) => words.live(text)),
      spans: spansOf(row),
      inherited: row.map(({ merged = "" }) => words.live(merged)),
    }));
    return { markdown, checked: [{ name, rows: numbered }] };
  }
}
