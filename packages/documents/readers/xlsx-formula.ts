import { type Position, positionOf } from "./xlsx-address.ts";

/** An empty cell is null, and an error such as #VALUE! is NaN. */
export type Value = string | number | boolean | null;

/** Works out a condition for one cell. Undefined means that the answer is not known. */
export type Condition = (at: Position) => Value | undefined;

/** Excel's own limit on a formula's length. */
const MAX_FORMULA_CHARS = 8192;
const TOKEN = /"(?:[^"]|"")*"|[\w$.]+|<>|<=|>=|\S/g;

const textOf = (value: Value = null): string =>
  typeof value === "boolean" ? `${value}`.toUpperCase() : `${value ?? ""}`;
const lower = (value?: Value): string => textOf(value).toLowerCase();
const found = (index: number): number => (index < 0 ? Number.NaN : index + 1);

export const holds = (value: Value): boolean => typeof value !== "string" && Boolean(value);

/** Excel sorts numbers before text, and text before truth values. An empty cell is of the other side's type. */
function compare(left: Value, right: Value): number {
  const empty = (other: Value): Value => (typeof other === "string" ? "" : typeof other === "boolean" ? false : 0);
  const [a, b] = [left ?? empty(right), right ?? empty(left)];
  const rank = (value: Value): number => ["number", "string", "boolean"].indexOf(typeof value);
  if (typeof a === "string" && typeof b === "string") return lower(a).localeCompare(lower(b), "en");
  return rank(a) - rank(b) || Number(a) - Number(b);
}

type Operation = (...values: Value[]) => Value | undefined;

/** From the loosest binding to the tightest. */
const OPERATORS: Record<string, Operation>[] = [
  {
    "=": (a, b) => compare(a, b) === 0,
    "<>": (a, b) => compare(a, b) !== 0,
    "<": (a, b) => compare(a, b) < 0,
    "<=": (a, b) => compare(a, b) <= 0,
    ">": (a, b) => compare(a, b) > 0,
    ">=": (a, b) => compare(a, b) >= 0,
  },
  { "&": (a, b) => textOf(a) + textOf(b) },
  { "+": (a, b) => Number(a) + Number(b), "-": (a, b) => Number(a) - Number(b) },
  { "*": (a, b) => Number(a) * Number(b) },
];

/** These answer for an error too. Every other operation passes it on. */
const TESTS: Record<string, Operation> = {
  ISBLANK: (value) => value === null,
  ISERROR: (value) => Number.isNaN(value),
  ISNUMBER: (value) => Number.isFinite(value),
  ISTEXT: (value) => typeof value === "string",
};

const FUNCTIONS: Record<string, Operation> = {
  AND: (...values) => values.every(holds),
  OR: (...values) => values.some(holds),
  NOT: (value) => !holds(value),
  TRUE: () => true,
  FALSE: () => false,
  IF: (test, yes, no = false) => (holds(test) ? yes : no),
  EXACT: (a, b) => textOf(a) === textOf(b),
  LEN: (value) => textOf(value).length,
  TRIM: (value) => textOf(value).replace(/ +/g, " ").trim(),
  LOWER: (value) => lower(value),
  UPPER: (value) => textOf(value).toUpperCase(),
  LEFT: (value, count = 1) => textOf(value).slice(0, Number(count)),
  RIGHT: (value, count = 1) => (count ? textOf(value).slice(-Number(count)) : ""),
  FIND: (part, whole, from = 1) => found(textOf(whole).indexOf(textOf(part), Number(from) - 1)),
  SEARCH: (part, whole, from = 1) =>
    /[*?~]/.test(textOf(part)) ? undefined : found(lower(whole).indexOf(lower(part), Number(from) - 1)),
};

const applied =
  (operation: Operation, operands: Condition[], takesErrors = false): Condition =>
  (at) => {
    const values = operands.map((operand) => operand(at));
    if (!values.every((value) => value !== undefined)) return undefined;
    return !takesErrors && values.some(Number.isNaN) ? Number.NaN : operation(...values);
  };

/**
 * Reads the formula of a conditional format, as it was written for the cell at `origin`. It knows comparisons, single
 * cells of the same sheet and the functions above. With anything else, such as `TODAY()`, the answer is not known.
 */
export function conditionOf(formula: string, origin: Position, valueAt: Condition): Condition {
  if (formula.length > MAX_FORMULA_CHARS) return () => undefined;
  const tokens = (formula.match(TOKEN) ?? []).reverse();
  let understood = true;
  const skip = (token: string): boolean => tokens.at(-1) === token && tokens.pop() !== undefined;

  function call(name: string): Condition {
    const operands: Condition[] = [];
    while (understood && !skip(")")) {
      operands.push(expression());
      if (!skip(",") && tokens.at(-1) !== ")") understood = false;
    }
    const operation = TESTS[name] ?? FUNCTIONS[name];
    return operation ? applied(operation, operands, name in TESTS) : () => undefined;
  }

  function operand(): Condition {
    const token = tokens.pop() ?? "";
    const name = token.toUpperCase();
    if (token.startsWith('"')) return () => token.slice(1, -1).replaceAll('""', '"');
    if (token === "-") return applied((value) => -Number(value), [operand()]);
    if (token === "(") {
      const inner = expression();
      understood &&= skip(")");
      return inner;
    }
    if (/^[\d.]+$/.test(token)) return () => Number(token);
    if (/^[A-Z]+$/.test(name) && skip("(")) return call(name);
    if (name === "TRUE" || name === "FALSE") return () => name === "TRUE";
    const [reference, fixedColumn, fixedRow] = /^(\$?)[A-Z]{1,3}(\$?)\d+$/.exec(name) ?? [];
    understood &&= reference !== undefined;
    const { row, column } = positionOf(name);
    return (at) =>
      valueAt({
        row: fixedRow ? row : row + at.row - origin.row,
        column: fixedColumn ? column : column + at.column - origin.column,
      });
  }

  function expression(level = 0): Condition {
    const operators = OPERATORS[level];
    if (!operators) return operand();
    let left = expression(level + 1);
    while (understood && Object.hasOwn(operators, tokens.at(-1) ?? "")) {
      const operation = operators[tokens.pop() ?? ""];
      if (operation) left = applied(operation, [left, expression(level + 1)]);
    }
    return left;
  }

  const condition = expression();
  return understood && tokens.length === 0 ? condition : () => undefined;
}
