import type { CheckSettings } from "#api";
import { filledCount, nameKey, type Row, type Table } from "./table.ts";

export type Role = "id" | "owner" | "status" | "due" | "opened" | "closed";

/** Rows under one header, and the column that has each role. */
export interface Register {
  header: string[];
  columns: Partial<Record<Role, number>>;
  rows: Row[];
}

const ITEM =
  "(risk|control|finding|incident|vendor|supplier|action|issue|ticket|item|task|asset|vulnerability|.*record)";

/** Patterns for each role's usual column names, after `nameKey`, most certain first. */
const USUAL: Record<Role, RegExp[]> = {
  id: [/^(id|identifier|ref|refno|issuekey)$/],
  owner: [
    /^owners?$/,
    new RegExp(`^(${ITEM}|business|system|service|treatment|remediation|process|internal)owners?$`),
    /^(ownername|ownedby|assignee|assignedto|accountable|responsible(party|person)?|personresponsible)$/,
  ],
  status: [/^(status|state)$/, new RegExp(`^(${ITEM}|current|completion|treatment|remediation|implementation)status$`)],
  due: [
    /^(due(date|on|by|at)?|datedue|deadline)$/,
    /^((action|treatment|remediation|fix|sla)(due(date)?|deadline)|target(completion|resolution|closure)?date)$/,
  ],
  opened: [/^(date)?(opened|created|raised|reported|detected|discovered|identified|found|logged)(date|on|at)?$/],
  closed: [/^(date)?(closed|closure|resolved|completed|completion|fixed)(date|on|at)?$/],
};

// A name such as "Control ID" is the id only in the first column. Elsewhere it refers to another table, and may repeat.
const LEADING_ID = new RegExp(`^(reference|${ITEM}(id|ref|no|number|#))$`);

const HEADER_WITHIN_ROWS = 30;

export const namedColumn = (settings: CheckSettings, role: Role): string | undefined =>
  role === "closed" ? undefined : settings[`${role}Column`];

function columnsOf(header: string[], settings: CheckSettings): Register["columns"] {
  const exact = header.map((name) => nameKey(name.slice(0, 400)));
  const bare = header.map((name) => nameKey(name.slice(0, 400).replace(/\(.*\)/s, "")));
  const usual = (role: Role): number[] => USUAL[role].map((pattern) => bare.findIndex((key) => pattern.test(key)));
  const columns: Register["columns"] = {};
  for (const role of Object.keys(USUAL) as Role[]) {
    const named = namedColumn(settings, role);
    const candidates = named ? [exact.indexOf(nameKey(named)), bare.indexOf(nameKey(named))] : usual(role);
    const leading = bare.findIndex((key) => key !== "" && key !== "#" && key !== "no");
    if (role === "id" && !named && LEADING_ID.test(bare[leading] ?? "")) candidates.push(leading);
    const column = candidates.find((index) => index >= 0);
    if (column !== undefined) columns[role] = column;
  }
  return columns;
}

const roleCount = (columns: Register["columns"]): number => Object.keys(columns).length;

/** Finds the header, skipping title rows. A lone familiar word below a full row, such as "Owner", is a value. */
function headerIndex(rows: Row[], settings: CheckSettings): number {
  let best = { index: 0, roles: 0 };
  let widest = 0;
  for (const [index, row] of rows.slice(0, HEADER_WITHIN_ROWS).entries()) {
    const width = filledCount(row);
    const roles = roleCount(columnsOf(row.cells, settings));
    const belowTitles = width >= widest * 2 || (width > widest && widest <= 2);
    const plausible = roles > 1 || belowTitles;
    if (plausible && (roles > best.roles || (roles === best.roles && belowTitles && (roles > 0 || widest < 2)))) {
      best = { index, roles };
    }
    widest = Math.max(widest, width);
  }
  return best.index;
}

/** A table's registers: one, unless another header follows an empty row. */
export function registersOf({ header, rows }: Table, settings: CheckSettings): Register[] {
  const filled = rows.filter(filledCount);
  if (header) return [{ header, columns: columnsOf(header, settings), rows: filled }];
  const registers: Register[] = [];
  let previous = 0;
  for (const row of filled.slice(headerIndex(filled, settings))) {
    const current = registers.at(-1);
    const mayStart = !current || row.number > previous + 1;
    const columns = mayStart ? columnsOf(row.cells, settings) : {};
    previous = row.number;
    if (current?.header.every((name, column) => name === row.cells[column])) continue;
    if (current && roleCount(columns) < 2) current.rows.push(row);
    else registers.push({ header: row.cells, columns, rows: [] });
  }
  // Two columns that start with "Owner" are a form: labels on the left, and their values on the right.
  for (const { header: names, columns } of registers) {
    if (
      filledCount({ cells: names }) === 2 &&
      roleCount(columns) === 1 &&
      columns.owner === 0 &&
      !settings.ownerColumn
    ) {
      columns.owner = undefined;
    }
  }
  return registers;
}
