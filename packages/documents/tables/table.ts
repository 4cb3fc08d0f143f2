import { MAX_TABLE_CELLS, Refusal } from "#core";

export interface Row {
  /** The number that a person sees beside it. */
  number: number;
  cells: string[];
  /** By column, the text of a merged cell that reaches down into this row. */
  inherited?: string[];
  /** By column, the width of a merged cell that starts there. */
  spans?: number[];
  /** By column, whether the cell is a formula with no stored result. */
  uncomputed?: boolean[];
}

export interface Table {
  name?: string;
  /** What a row's number counts, if not rows. */
  unit?: "line" | "item";
  /** Given only by a format that has no header among its rows. */
  header?: string[];
  rows: Row[];
  /** Why the rows end early. */
  fault?: string;
}

/** "Due date", "due_date" and "dueDate" are one name. */
export const nameKey = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}#]/gu, "");

export const filledCount = ({ cells }: Pick<Row, "cells">): number =>
  cells.reduce((count, cell) => count + Number(cell.trim() !== ""), 0);

export function checkCellCount(count: number): void {
  if (count <= MAX_TABLE_CELLS) return;
  throw new Refusal("unreadable_document", `A table has more than ${MAX_TABLE_CELLS} cells. Split it.`);
}

/** The first row is the header. Rows and columns with nothing in them are left out. */
export function markdownTable(rows: Pick<Row, "cells">[]): string {
  const filled = rows.filter(filledCount);
  const used = new Set<number>();
  for (const { cells } of filled) for (const [column, cell] of cells.entries()) if (cell.trim()) used.add(column);
  const columns = [...used].sort((a, b) => a - b);
  const line = (cells: string[]): string =>
    `| ${columns.map((column) => (cells[column] ?? "").replace(/\s+/g, " ").trim().replaceAll("|", "\\|")).join(" | ")} |`;
  const lines = filled.map(({ cells }) => line(cells));
  if (lines.length > 0) lines.splice(1, 0, `|${" --- |".repeat(columns.length)}`);
  return lines.join("\n");
}
