import type { Register } from "./columns.ts";
import { readingsOf } from "./dates.ts";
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
  /** Rows with two cells and words where the others have an id, such as "Prepared by". */
  remarks: Row[];
}

const isWithin = (id: string, section: string): boolean =>
  id !== section && id.startsWith(`${section.replace(/\.$/, "")}.`);

/** Tells a register's items from its totals, notes, section titles and a template's unused rows. */
export function sortRows({ header, columns, rows }: Register): SortedRows {
  const sorted: SortedRows = { items: [], overlong: [], stray: [], remarks: [] };
  const firstColumn = header.findIndex((name) => name.trim());
  const isNarrow = filledCount({ cells: header }) < 3;
  const idOf = ({ cells }: Row): string => cells[columns.id ?? -1]?.trim() ?? "";
  // A sum or a count is a bare number. A status in words, or a date, makes "Total loss of power" an item.
  const isTracked = (cells: string[], first: number): boolean => {
    const [status = "", due = ""] = [columns.status, columns.due].map((at) => (at === first ? "" : cells[at ?? -1]));
    return (
      (/^\P{N}+$/u.test(status) && !isFiller(status) && status.length < 30) ||
      (/\D/.test(due) && readingsOf(due, undefined).length > 0)
    );
  };
  let numbered = 0;
  for (const [index, row] of rows.entries()) {
    const cells = row.cells.map((cell) => cell.trim());
    const filled = cells.flatMap((cell, column) => (isFiller(cell) ? [] : column));
    const [column] = filled;
    if (column === undefined) continue;
    const first = cells[column] as string;
    const looksLikeTotal =
      (first.length < 20 && TOTAL.test(nameKey(first))) ||
      (TOTAL_OR_FOOTNOTE.test(first) && filled.length <= filledCount({ cells: header }) * 0.4);
    if (looksLikeTotal && !isTracked(cells, column)) continue;
    const isUntracked = filled.length === 2 && column === columns.id && !isNarrow && !isTracked(cells, column);
    const hasOwner = filled.includes(columns.owner ?? -1);
    const next = rows[index + 1];
    // "A.5, Organisational controls" above A.5.1 is a section's title.
    if (isUntracked && !hasOwner && next && isWithin(idOf(next), first)) continue;
    if (isUntracked && /^\D+ \D+$/.test(first) && /\d/.test(idOf(sorted.items.at(-1) ?? row))) {
      sorted.remarks.push(row);
      continue;
    }
    const isOnlyId = filled.length === 1 && column === columns.id && /^(\p{L}{1,4} )?\S*\d\S*$/u.test(idOf(row));
    if ((filled.at(-1) as number) >= header.length) sorted.overlong.push(row);
    else if (filled.length > 1 || isNarrow || isOnlyId) {
      sorted.items.push(row);
      numbered = isOnlyId && !isNarrow ? numbered + 1 : 0;
    } else if (column > firstColumn && !row.inherited?.some(Boolean)) sorted.stray.push(row);
  }
  // A template numbers its last rows before anyone fills them in. In two columns, such rows may only lack their owners.
  if (numbered > 1) sorted.items.length -= numbered;
  return sorted;
}
