import { clip, type Notices } from "../notices.ts";
import type { Row } from "../tables/table.ts";
import { addressOf, covers, type Position, type Range, rangeOf } from "./xlsx-address.ts";
import type { Cell, Stored } from "./xlsx-cells.ts";
import { conditionalFormats } from "./xlsx-conditions.ts";
import type { Styles } from "./xlsx-styles.ts";
import { cellText } from "./xlsx-text.ts";
import { givesNothing, isUnused } from "./xlsx-unused.ts";
import { child, descendants, isOn, type XmlNode } from "./xml.ts";

/** `cells` are the values that the checks get, and `markdown` is what is served. */
export interface SheetRow extends Row {
  markdown: string[];
  stored: (Cell | undefined)[];
}

export interface Sheet {
  /** With its name, as messages call it. */
  label: string;
  hidden: boolean;
  stored: Stored;
  /** The `table` parts, for the ranges that were formatted as tables. */
  tables: XmlNode[];
}

/** Where a table's style paints a fill, which the cells' own styles do not record. */
function paintedRanges({ tables, stored }: Sheet): Range[] {
  if (child(stored.root, "picture")) return [rangeOf("A:XFD")];
  return tables.flatMap((table) => {
    const { from, to } = rangeOf(table.attributes.ref ?? "");
    const style = child(table, "tableStyleInfo")?.attributes.name;
    if (!style || /^TableStyleLight([1-7]|1[5-9]|2[01])$/.test(style)) return [];
    if (!/^TableStyle(Light\d+|Medium([1-7]|1[5-9]|2[01]))$/.test(style)) return { from, to };
    return { from, to: { ...to, row: from.row } };
  });
}

/** Empties the cells under merged ones, and gives the merged ranges. */
function clearMerged({ label, stored }: Sheet, notices: Notices): Range[] {
  const merges = descendants(stored.root, "mergeCell").map(({ attributes }) => rangeOf(attributes.ref ?? ""));
  const last = [...stored.rows.keys()].at(-1) ?? -1;
  for (const { from, to } of merges) {
    to.row = Math.min(to.row, last);
    const shown = stored.rows.get(from.row)?.[from.column];
    for (let row = from.row; row <= to.row; row += 1) {
      const cells = stored.rows.get(row) ?? [];
      for (let column = from.column; column <= Math.min(to.column, cells.length - 1); column += 1) {
        const cell = cells[column];
        if (!cell || cell === shown) continue;
        cells[column] = undefined;
        if (cell.value === shown?.value || cell.value === undefined || givesNothing(cell)) continue;
        const message = `Cell ${addressOf({ row, column })} of ${label} lies under a merged cell. Its value is not served.`;
        notices.addWords("text_left_out", message, cellText(cell, undefined, true).plain);
      }
    }
  }
  return merges;
}

function spread(merges: Range[], rows: Map<number, SheetRow>): void {
  for (const { from, to } of merges) {
    const first = rows.get(from.row);
    if (!first) continue;
    if (to.column > from.column) {
      first.spans ??= [];
      first.spans[from.column] = Math.min(to.column - from.column + 1, 2 ** 14);
    }
    for (let index = from.row + 1; index <= to.row; index += 1) {
      const row = rows.get(index);
      if (!row) continue;
      row.inherited ??= [];
      row.inherited[from.column] = first.cells[from.column] ?? "";
    }
  }
}

function noticeHidden({ label, hidden, stored }: Sheet, rows: Map<number, SheetRow>, notices: Notices): void {
  const words = (among: Iterable<SheetRow | undefined>, from = 0, to = Number.POSITIVE_INFINITY): string =>
    [...among]
      .flatMap((row) => row?.stored.slice(from, to + 1) ?? [])
      .flatMap((cell) => (cell && !givesNothing(cell) ? cellText(cell, undefined, true).plain : []))
      .join(" ");
  if (hidden) {
    const held = words(rows.values());
    notices.add("hidden_sheet", `The ${label} is hidden. ${held ? "A model reads it." : "It is empty."}`, held);
    return;
  }
  for (const row of stored.hiddenRows) {
    const message = `Row ${row + 1} of ${label} is hidden or filtered out. A model reads it.`;
    notices.addWords("hidden_cells", message, words([rows.get(row)]));
  }
  for (const { attributes } of descendants(stored.root, "col")) {
    if (!isOn(attributes.hidden) && !(Number(attributes.width) < 0.5)) continue;
    const [from, to] = [Number(attributes.min), Number(attributes.max)];
    const which = from === to ? `column ${from}` : `columns ${from} to ${to}`;
    const message = `S${label.slice(1)} hides ${which}. A model reads the cells.`;
    notices.addWords("hidden_cells", message, words(rows.values(), from - 1, to - 1));
  }
}

/** One notice for many cells: the first is named, and the rest are counted. */
function cellsNamed(cells: Position[]): string {
  const [first = { row: 0, column: 0 }] = cells;
  return cells.length > 1 ? `cell ${addressOf(first)} and ${cells.length - 1} more` : `cell ${addressOf(first)}`;
}

/** A sheet's rows as Excel shows them, with notices for what it does not show. */
export function rowsOf(sheet: Sheet, styles: Styles, notices: Notices): SheetRow[] {
  const { label, stored } = sheet;
  const merges = clearMerged(sheet, notices);
  const conditionalAt = conditionalFormats(stored, styles);
  const painted = paintedRanges(sheet);
  const showZeros = child(stored.root, "sheetViews", "sheetView")?.attributes.showZeros ?? "1";
  const concealed: [Position, string][] = [];
  const maybeStruck: Position[] = [];
  const uncomputed: Position[] = [];
  const rows = new Map<number, SheetRow>();
  for (const [index, cells] of stored.rows) {
    const blank = (): string[] => Array(cells.length).fill("");
    const row: SheetRow = { number: index + 1, cells: blank(), markdown: blank(), stored: cells };
    rows.set(index, row);
    const unused = isUnused(cells);
    const typed = { struck: false, live: false };
    for (const [column, cell] of cells.entries()) {
      if (!cell) continue;
      const at = { row: index, column };
      const conditional = conditionalAt(at);
      const look = painted.some((range) => covers(range, at))
        ? { background: "", ...conditional?.look }
        : conditional?.look;
      const text = cellText(cell, look, isOn(showZeros));
      row.markdown[column] = text.markdown;
      if (cell.value === undefined) uncomputed.push(at);
      if ((unused && cell.formula) || givesNothing(cell)) continue;
      row.cells[column] = text.live;
      if (text.concealed) concealed.push([at, text.concealed]);
      if (conditional?.maybeStruck && text.live) maybeStruck.push(at);
      if (!cell.formula && text.plain.trim()) typed[text.live.trim() ? "live" : "struck"] = true;
    }
    // A crossed-out row is no item, even if its formulas were not crossed out with it.
    if (typed.struck && !typed.live) row.cells.fill("");
  }
  spread(merges, rows);

  noticeHidden(sheet, rows, notices);
  for (const [at, words] of sheet.hidden ? [] : concealed) {
    const message = `Cell ${addressOf(at)} of ${label} is formatted so that it cannot be seen. A model reads it.`;
    notices.addWords("hidden_text", message, words);
  }
  const firstText = ([at]: Position[]): string => {
    const cell = at && stored.rows.get(at.row)?.[at.column];
    return cell ? clip(cellText(cell, undefined, true).plain) : "";
  };
  if (maybeStruck.length > 0) {
    const message = `A conditional format that cannot be worked out may cross out ${cellsNamed(maybeStruck)} of ${label}. The text is served as live.`;
    notices.add("maybe_crossed_out", message, firstText(maybeStruck));
  }
  if (uncomputed.length > 0) {
    const message = `The file stores no result for the formula in ${cellsNamed(uncomputed)} of ${label}, so the formula is served. Open the workbook and save it again.`;
    notices.add("text_left_out", message, firstText(uncomputed));
  }
  return [...rows.values()];
}
