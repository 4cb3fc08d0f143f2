import { positionOf } from "./xlsx-address.ts";
import type { Cell, Formula, Stored } from "./xlsx-cells.ts";

/** A formula that gives 0 or nothing, as one that refers to an empty cell does. */
export const givesNothing = ({ formula, value }: Cell): boolean =>
  formula !== undefined && (value === 0 || (typeof value === "string" && !value.trim()));

const kinds = new WeakMap<Formula, "own row" | "counter" | "other">();

function kindOf({ text, at }: Formula): "own row" | "counter" | "other" {
  const code = text.replace(/"[^"]*"/g, "");
  // What comes from another sheet or table may be data, whatever this row holds.
  if (/!|\w\[(?!@|\[#This Row\])/.test(code)) return "other";
  const cells = [...code.matchAll(/(?<![\w$])\$?[A-Z]{1,3}\d+(?![\w(])/g)].map(([address]) => positionOf(address));
  if (
    /\bROW\(/.test(code) ||
    (cells.length > 0 && cells.every(({ row, column }) => column === at.column && row < at.row))
  ) {
    return "counter";
  }
  return (cells.length > 0 || code.includes("[")) && cells.every(({ row }) => row === at.row) ? "own row" : "other";
}

function isFiller(cell: Cell): boolean {
  const { formula, value, error } = cell;
  if (!formula) return typeof value === "string" && !value.trim();
  if (givesNothing(cell) || value === false) return true;
  const kind = kinds.get(formula) ?? kindOf(formula);
  kinds.set(formula, kind);
  if (kind === "counter") return typeof value !== "string" || value.length < 12;
  return kind === "own row" || (error === true && value !== "#REF!");
}

/**
 * A template's row in which at most an id was typed: its formulas give nothing, number the row, or work something out
 * from its empty cells, such as a rating of "Low".
 */
export function isUnused(cells: (Cell | undefined)[]): boolean {
  const first = cells.find((cell) => cell !== undefined);
  if (!cells.every((cell) => !cell || cell === first || isFiller(cell))) return false;
  return (
    !first || isFiller(first) || (/^\S*\d$/.test(`${first.value}`) && cells.some((cell) => cell && givesNothing(cell)))
  );
}

/** Some libraries store 0 for every formula, and ask Excel to work them all out when it opens the file. */
export function forgetStandInResults({ rows }: Stored): void {
  const all = [...rows.values()];
  if (all.some((cells) => cells.some((cell) => cell?.formula && cell.value !== 0))) return;
  for (const cell of all.filter((cells) => !isUnused(cells)).flat()) if (cell?.formula) cell.value = undefined;
}
