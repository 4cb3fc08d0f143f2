export type Cell = string | number | boolean | null;
export type Row = Record<string, Cell>;

export interface Column {
  type: string;
  readOnly?: true;
  choices?: string[];
  /** For a reference: its name in a dotted path, and the table that it points to. */
  reference?: { as: string; table: string };
}

export interface Table {
  key: string;
  columns: Record<string, Column>;
  /** By key. */
  rows: Map<string, Row>;
}

export type Tables = Record<string, Table>;

/** What a stand-in answers with a status of 400 or more. */
export class Rejection extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

export const tableOf = (key: string, columns: Table["columns"], rows: Row[]): Table => ({
  key,
  columns,
  rows: new Map(rows.map((row) => [String(row[key]), row])),
});

export function requireTable(tables: Tables, name: string): Table {
  if (!Object.hasOwn(tables, name)) throw new Rejection(404, `There is no ${name}.`);
  return tables[name] as Table;
}

/** Reads a column, or one of a related table, such as `Account.Name`. */
export function readerOf(tables: Tables, table: Table, path: string): (row: Row | undefined) => Cell {
  if (Object.hasOwn(table.columns, path)) return (row) => row?.[path] ?? null;
  for (const [name, { reference }] of Object.entries(table.columns)) {
    if (!reference || !path.startsWith(`${reference.as}.`)) continue;
    const related = requireTable(tables, reference.table);
    const read = readerOf(tables, related, path.slice(reference.as.length + 1));
    return (row) => read(related.rows.get(String(row?.[name])));
  }
  throw new Rejection(400, `There is no column ${path}.`);
}

/** Updates a row or, with no id, adds one. */
export function writeRow({ key, columns, rows }: Table, id: string | undefined, values: Row): Row {
  const refused = Object.keys(values).find((name) => !Object.hasOwn(columns, name) || columns[name]?.readOnly);
  if (refused) throw new Rejection(400, `${refused} cannot be set.`);
  const before = id === undefined ? { [key]: `new${String(rows.size).padStart(12, "0")}` } : rows.get(id);
  if (!before) throw new Rejection(404, "There is no such record.");
  const row = { ...before, ...values };
  rows.set(String(row[key]), row);
  return row;
}

const folded = (cell: Cell | undefined): Cell => (typeof cell === "string" ? cell.toLowerCase() : (cell ?? null));

/** Both services compare text without its case. `IN` takes several values, and the rest one. */
export function compares(cell: Cell, operator: string, values: Cell[]): boolean {
  const [left, right] = [folded(cell), folded(values[0])] as [string, string];
  if (operator === "IN") return values.map(folded).includes(left);
  if (operator === "=" || operator === "!=") return (left === right) === (operator === "=");
  if (cell === null) return false;
  if (operator === "LIKE") return String(left).includes(right);
  return Boolean({ "<": left < right, "<=": left <= right, ">": left > right, ">=": left >= right }[operator]);
}

/** Where a stand-in's routes find a tenant's tables, and write to them. */
export interface Store {
  tablesOf(tenant: string): Tables;
  write(tenant: string, table: string, id: string | undefined, values: Row): Row;
}
