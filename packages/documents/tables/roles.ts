import type { CheckSettings } from "#api";
import { nameKey, type Row } from "./table.ts";

export type Role = "id" | "owner" | "status" | "due" | "opened" | "closed";

export type Columns = Partial<Record<Role, number>>;

/** By column, the parts of its name from the header's top row down. */
export type Labels = string[][];

const ITEM =
  "(risk|control|finding|incident|vendor|supplier|action|issue|ticket|item|task|asset|vulnerability|exception|.*record)";

/** Patterns for each role's usual column names, after `nameKey`, most certain first. */
const USUAL: Record<Role, RegExp[]> = {
  id: [/^(id|identifier|ref|refno|issuekey|idno|idnumber|id#|uniqueid)$/],
  owner: [
    /^owners?$/,
    new RegExp(`^(${ITEM}|business|system|service|treatment|remediation|mitigation|process|internal)owners?$`),
    /^(ownername|ownedby|assignee|assignedto|accountable|responsible(party|person)?|personresponsible)$/,
  ],
  status: [/^(status|state)$/, new RegExp(`^(${ITEM}|current|completion|treatment|remediation|implementation)status$`)],
  due: [
    /^(due(date|on|by|at)?|datedue|deadline)$/,
    /^((action|treatment|remediation|mitigation|fix|sla)(due(date)?|deadline)|target(completion|resolution|closure)?date)$/,
    /^((scheduled|planned|expected)completiondate|bywhen|(due|target)date(to|for).*)$/,
  ],
  opened: [/^(date)?(opened|created|raised|reported|detected|discovered|identified|found|logged)(date|on|at)?$/],
  closed: [/^(date)?(closed|closure|resolved|completed|completion|fixed)(date|on|at)?$/],
};

const ID_OF_SOMETHING = new RegExp(`^(?:reference|${ITEM}(?:(?:id|ref|reference)(?:no|number|#)?|no|number|#))$`);
const NAME_OF_SOMETHING = new RegExp(`^${ITEM}(?:name|title|description|statement)?$`);
const ENDS_AS_ID = /(id|ref|number|code|key)$/;

export const namedColumn = (settings: CheckSettings, role: Role): string | undefined =>
  role === "closed" ? undefined : settings[`${role}Column`];

export const roleCount = (columns: Columns): number => Object.keys(columns).length;

const exactKey = (name: string): string => nameKey(name.slice(0, 400));

/** Without an aside in brackets, or a hint on a further line. */
const bareKey = (name: string): string =>
  nameKey(name.slice(0, 400).replace(/\(.*\)|\[.*\]|\n\s*(e\.g\.|select|choose|enter|dd|mm|yy).*/gis, ""));

/** The ways to name each column, most exact first: by its whole name, by its lowest part, by its group. */
function keysOf(labels: Labels, key: (name: string) => string): string[][] {
  const whole = labels.map((parts) => parts.map(key).join(""));
  if (labels.every((parts) => parts.length < 2)) return [whole];
  return [whole, ...[-1, 0].map((at) => labels.map((parts) => key(parts.at(at) ?? "")))];
}

function shareOfDistinct(rows: Row[], column: number): number {
  const values = rows.map(({ cells }) => cells[column]?.trim()).filter(Boolean);
  return values.length === 0 ? 1 : new Set(values).size / values.length;
}

/** A column such as "Control ID" is the table's own id, or refers to another table and may repeat. */
function ownIdAmong(keys: string[], rows: Row[]): number | undefined {
  const leading = keys.findIndex((key) => key !== "" && key !== "#" && key !== "no");
  const subjects = keys.flatMap((key) => NAME_OF_SOMETHING.exec(key)?.[1] ?? []);
  const hasOtherId = ENDS_AS_ID.test(keys[leading] ?? "") && !ID_OF_SOMETHING.test(keys[leading] ?? "");
  const isAboutOther = NAME_OF_SOMETHING.test(keys[leading] ?? "");
  const scored = keys.flatMap((key, column) => {
    const match = ID_OF_SOMETHING.exec(key);
    if (!match) return [];
    const isSubject = subjects.includes(match[1] ?? "");
    const distinct = shareOfDistinct(rows, column);
    const isLeading = column === leading;
    if (!isLeading && (hasOtherId || distinct <= 0.5 || (isAboutOther && !isSubject))) return [];
    return { column, score: distinct + (isLeading ? 0.3 : 0) + (isSubject ? 0.25 : 0) };
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.column;
}

/** The column that has each role. The rows tell a table's own id from a reference to another's. */
export function columnsOf(labels: Labels, settings: CheckSettings, rows: Row[] = []): Columns {
  const bare = keysOf(labels, bareKey);
  const columns: Columns = {};
  for (const role of Object.keys(USUAL) as Role[]) {
    const named = namedColumn(settings, role);
    const candidates = named
      ? [...keysOf(labels, exactKey), ...bare].map((keys) => keys.indexOf(nameKey(named)))
      : bare.flatMap((keys) => USUAL[role].map((pattern) => keys.findIndex((key) => pattern.test(key))));
    if (role === "id" && !named) candidates.push(...bare.map((keys) => ownIdAmong(keys, rows) ?? -1));
    const column = candidates.find((index) => index >= 0);
    if (column !== undefined) columns[role] = column;
  }
  return columns;
}
