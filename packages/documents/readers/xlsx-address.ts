/** Counted from zero. */
export interface Position {
  row: number;
  column: number;
}

export interface Range {
  from: Position;
  to: Position;
}

/** An address such as `B7`. A missing part, as in `B` or `7`, is -1. */
export function positionOf(address: string): Position {
  const [, letters = "", digits] = /^\$?([A-Z]*)\$?(\d*)$/.exec(address.toUpperCase()) ?? [];
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { row: Number(digits ?? 0) - 1, column: column - 1 };
}

export function rangeOf(reference: string): Range {
  const [first = "", last = first] = reference.split(":");
  const [from, to] = [positionOf(first), positionOf(last)];
  const end = (index: number): number => (index < 0 ? Number.POSITIVE_INFINITY : index);
  return {
    from: { row: Math.max(from.row, 0), column: Math.max(from.column, 0) },
    to: { row: end(to.row), column: end(to.column) },
  };
}

const columnName = (column: number): string =>
  column < 0 ? "" : columnName(Math.floor(column / 26) - 1) + String.fromCharCode(65 + (column % 26));

export const addressOf = ({ row, column }: Position): string => `${columnName(column)}${row + 1}`;

export const covers = ({ from, to }: Range, { row, column }: Position): boolean =>
  row >= from.row && row <= to.row && column >= from.column && column <= to.column;
