import type { Register } from "./columns.ts";
import { isFiller } from "./filler.ts";
import { filledCount, nameKey, type Row } from "./table.ts";

const TOTAL = /^(grand|sub)?totals?$/;
// These may begin an item too, as in "Total loss of power", so they count only in a row that is mostly empty.
const TOTAL_OR_FOOTNOTE = /^((grand |sub-?)?totals?\b|averages?\b|notes?\s*(:|$)|\(?[*†]+\)?$)/i;

export interface SortedRows {
  items: Row[];
  /** Rows with more cells than the header, whose columns cannot be trusted. */
  overlong: Row[];
  /** Rows with one cell, where no title or note would stand. */
  stray: Row[];
}

/** Tells a register's items from its totals, notes, section titles and a template's unused rows. */
export function sortRows({ header, columns, rows }: Register): SortedRows {
  const sorted: SortedRows = { items: [], overlong: [], stray: [] };
  const firstColumn = header.findIndex((name) => name.trim());
  const isNarrow = filledCount({ cells: header }) < 3;
  const idOf = ({ cells }: Row): string => cells[columns.id ?? -1]?.trim() ?? "";
  let numbered = 0;
  for (const row of rows) {
    const cells = row.cells.map((cell) => cell.trim());
    const filled = cells.flatMap((cell, column) => (isFiller(cell) ? [] : column));
    const [column] = filled;
    if (column === undefined) continue;
    const first = cells[column] as string;
    if (first.length < 20 && TOTAL.test(nameKey(first))) continue;
    if (TOTAL_OR_FOOTNOTE.test(first) && filled.length <= filledCount({ cells: header }) * 0.4) continue;
    const isOnlyId = filled.length === 1 && column === columns.id && /^\S*\d\S*$/.test(idOf(row));
    if ((filled.at(-1) as number) >= header.length) sorted.overlong.push(row);
    else if (filled.length > 1 || isNarrow || isOnlyId) {
      sorted.items.push(row);
      numbered = isOnlyId ? numbered + 1 : 0;
    } else if (column > firstColumn && !row.inherited?.some(Boolean)) sorted.stray.push(row);
  }
  // A template numbers its last rows before anyone fills them in.
  if (numbered > 1) sorted.items.length -= numbered;
  return sorted;
}
