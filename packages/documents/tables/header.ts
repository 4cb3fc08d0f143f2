import type { CheckSettings } from "#api";
import { readingsOf } from "./dates.ts";
import { explainsColumns } from "./filler.ts";
import { columnsOf, type Labels, roleCount } from "./roles.ts";
import { filledCount, type Row } from "./table.ts";

export interface Header {
  /** Where its first row is among the rows. Those before it are titles. */
  index: number;
  /** How many rows it takes. */
  depth: number;
  labels: Labels;
  /** By column, its whole name. */
  names: string[];
}

const HEADER_WITHIN_ROWS = 30;
const MAX_HEADER_ROWS = 4;

const textAt = ({ cells }: Row, column: number): string => cells[column]?.trim() ?? "";

export const plainLabels = ({ cells }: Row): Labels => cells.map((cell) => (cell.trim() ? [cell.trim()] : []));

export const rolesIn = (row: Row, settings: CheckSettings): number => roleCount(columnsOf(plainLabels(row), settings));

/** A name in an upper row covers its merged cell. Where a format keeps no merges, it covers the empty cells to its right. */
function labelsOf(rows: Row[]): Labels {
  const width = Math.max(...rows.map(({ cells }) => cells.length));
  const labels: Labels = Array.from({ length: width }, () => []);
  const startsAbove = new Set<number>();
  for (const [level, row] of rows.entries()) {
    let group = { name: "", until: 0 };
    for (const [column, parts] of labels.entries()) {
      const own = textAt(row, column);
      const reach = row.spans ? (row.spans[column] ?? 1) : width;
      if (own || startsAbove.has(column)) group = { name: own, until: column + reach };
      if (own && own !== textAt(row, column - 1)) startsAbove.add(column);
      const isGrouped = column < group.until && rows.slice(level + 1).some((lower) => textAt(lower, column));
      const name = own || (isGrouped ? group.name : "");
      if (name && name !== parts.at(-1)) parts.push(name);
    }
  }
  return labels;
}

/** Whether a row names the columns within the groups of the row above it. */
function subdivides(upper: Row, lower: Row, settings: CheckSettings): boolean {
  const columns = [...(upper.cells.length > lower.cells.length ? upper : lower).cells.keys()];
  const named = columns.filter((column) => textAt(upper, column));
  const first = named[0] ?? 0;
  const isTitle = named.length === 1 && !columns.some((column) => column < first && textAt(lower, column));
  if (isTitle || lower.cells.some((cell) => readingsOf(cell, undefined).length > 0 && !/^\d{4}$|^q/i.test(cell)))
    return false;
  const [above, below] = [rolesIn(upper, settings), rolesIn(lower, settings)];
  const together = roleCount(columnsOf(labelsOf([upper, lower]), settings));
  // Names that run over two rows, as "Due" above "date".
  if (together > Math.max(above, below, 1) && !lower.cells.some((cell) => /\d/.test(cell))) return true;
  // Wide merged cells have several names under them. Two names are enough if the cells beside them are merged down.
  const grouped = named
    .map((column) => filledCount({ cells: lower.cells.slice(column, column + (upper.spans?.[column] ?? 1)) }))
    .reduce((sum, count) => sum + (count > 1 ? count : 0), 0);
  if (grouped > (lower.inherited?.some(Boolean) ? 1 : 2) && !lower.cells.some((cell) => /\d/.test(cell))) return true;
  const goesOn = (column: number): boolean =>
    column > first && [textAt(upper, column - 1), ""].includes(textAt(upper, column)) && textAt(lower, column) !== "";
  if (!columns.some(goesOn)) return false;
  const single = named.filter((column) => !goesOn(column) && !goesOn(column + 1));
  if (single.length > 0) return single.every((column) => ["", textAt(upper, column)].includes(textAt(lower, column)));
  if (upper.spans?.some((span) => span > 1)) return below > 0 || !lower.cells.some((cell) => /\d/.test(cell));
  return below > above;
}

/** The header that holds the row at `index`. It begins no higher than `top`. */
export function headerAround(rows: Row[], index: number, settings: CheckSettings, top = 0): Header {
  let [first, last] = [index, index];
  const joins = (upper: number, gap: number): boolean => {
    const [above, below] = [rows[upper], rows[upper + 1]];
    if (!above || !below || last - first + 1 === MAX_HEADER_ROWS || below.number > above.number + gap) return false;
    return !explainsColumns(below) && subdivides(above, below, settings);
  };
  // In Markdown, a line of dashes follows the first row.
  while (first > top && joins(first - 1, first === 1 && rows[0]?.cells.length === rows[1]?.cells.length ? 2 : 1))
    first--;
  while (joins(last, last === 0 ? 2 : 1)) last++;
  const labels = labelsOf(rows.slice(first, last + 1));
  return { index: first, depth: last - first + 1, labels, names: labels.map((parts) => parts.join(" / ")) };
}

/**
 * Finds a table's header among its rows that hold something, past any titles. A lone familiar word below a full row,
 * such as "Owner", is a value.
 */
export function headerOf(rows: Row[], settings: CheckSettings = {}): Header {
  if (rows.length === 0) return { index: 0, depth: 0, labels: [], names: [] };
  let best = { index: 0, roles: 0 };
  let widest = 0;
  for (const [index, row] of rows.slice(0, HEADER_WITHIN_ROWS).entries()) {
    const width = filledCount(row);
    const roles = rolesIn(row, settings);
    const belowTitles = width >= widest * 2 || (width > widest && widest <= 2);
    // A title may have a second cell, such as a version.
    const isNarrowAbove = widest < 2 || (widest === 2 && width > 4 && !row.cells.some((cell) => /\d/.test(cell)));
    const plausible = roles > 1 || belowTitles;
    if (plausible && (roles > best.roles || (roles === best.roles && belowTitles && (roles > 0 || isNarrowAbove)))) {
      best = { index, roles };
    }
    widest = Math.max(widest, width);
  }
  return headerAround(rows, best.index, settings);
}
