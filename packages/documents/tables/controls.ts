import { nameKey, type Row } from "./table.ts";

export type Standing = "implemented" | "partly" | "missing" | "other";

/** How a table of controls says where each one stands. */
export interface Controls {
  standingOf(row: Row): Standing | undefined;
  /** Whether the row says that the control does not apply. */
  isExcluded(row: Row): boolean;
  /** Given if the status is a tick in one of several columns. */
  statusOf?(row: Row): string;
}

const MISSING = /^(not(yet)?implemented|unimplemented|nonimplemented|notinplace|tobeimplemented)/;
const PARTLY = /^(part(ial(ly)?|ly)implemented|implementedinpart)/;
const IMPLEMENTED = /^(fully)?(implemented|inplace)/;
/** These mean as much only in a table that is known to list controls. */
const LOOSELY: [RegExp, Standing][] = [
  [/^(notstarted|planned|missing|gap|absent|notmet|todo)/, "missing"],
  [/^(partial|partly|inprogress)/, "partly"],
];
const ANSWERS: [RegExp, Standing][] = [
  [/^(no|n|false)$/, "missing"],
  [/^(yes|y|true)$/, "implemented"],
];
const ASKS_IF_IMPLEMENTED = /^(is|control)?(implemented|inplace)(yn|yesno)?$/;
const TICK_COLUMN =
  /(not (yet )?implemented|partially implemented|implemented|planned|alternative implementation|n\/a|not applicable)$/i;
const TICK = /^\s*(x|✓|✔|☒|☑|yes|y|true|1)\s*$/i;
const SCOPE_COLUMN = /^(included|applicable|applicability|inscope)(yn|yesno)?$/;

function standingIn(cell: string, looser: [RegExp, Standing][]): Standing | undefined {
  const key = nameKey(cell.slice(0, 80));
  if (!key) return undefined;
  if (MISSING.test(key)) return "missing";
  if (PARTLY.test(key)) return "partly";
  if (IMPLEMENTED.test(key)) return "implemented";
  return looser.find(([pattern]) => pattern.test(key))?.[1] ?? "other";
}

/** FedRAMP's layout: one column for each status, and a tick in those that hold. */
function tickedStatus(header: string[]): Controls["statusOf"] {
  const columns = header.flatMap((name, column) => {
    const status = TICK_COLUMN.exec(name.slice(-60).replace(/\s+/g, " ").trim())?.[0];
    return status ? { status, column } : [];
  });
  if (columns.filter(({ status }) => /implemented/i.test(status)).length < 2) return undefined;
  return ({ cells }) =>
    columns.flatMap(({ status, column }) => (TICK.test(cells[column] ?? "") ? status : [])).join(" and ");
}

/** Undefined for a table that does not say whether controls are implemented. */
export function controlsIn(header: string[], rows: Row[], statusColumn: number | undefined): Controls | undefined {
  const keys = header.map((name) => nameKey(name.slice(0, 200)));
  const scope = keys.findIndex((key) => SCOPE_COLUMN.test(key));
  const isExcluded = ({ cells }: Row): boolean =>
    /^(no|n|false|na|notapplicable|excluded)$/.test(nameKey(cells[scope] ?? ""));
  const statusOf = tickedStatus(header);
  if (statusOf) return { statusOf, isExcluded, standingOf: (row) => standingIn(statusOf(row), LOOSELY) };

  const listsControls = keys.slice(0, 3).some((key) => /^(annexa|iso\d*)?(control|safeguard)/.test(key));
  const candidates = keys.flatMap((key, column) => {
    if (column !== statusColumn && !/implement|inplace|status|state$/.test(key)) return [];
    const asks = ASKS_IF_IMPLEMENTED.test(key);
    const looser = [...(listsControls || asks ? LOOSELY : []), ...(asks ? ANSWERS : [])];
    const standingOf = ({ cells }: Row): Standing | undefined => standingIn(cells[column] ?? "", looser);
    const told = rows.map(standingOf).filter((standing) => standing && standing !== "other");
    // A list of actions may say "Implemented" too.
    return listsControls || told.some((standing) => standing !== "implemented")
      ? { standingOf, told: told.length }
      : [];
  });
  const [best] = candidates.sort((a, b) => b.told - a.told);
  return best?.told ? { standingOf: best.standingOf, isExcluded } : undefined;
}
