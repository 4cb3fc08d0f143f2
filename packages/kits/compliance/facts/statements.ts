import type { Compared } from "./compare.ts";
import { type Count, NO_COLUMN } from "./count.ts";
import type { Facts, RegisterFacts } from "./facts.ts";

/** One fact in words, or why it could not be worked out. */
export type Statement = { label: string } & ({ text: string } | { why: string });

type Said = { text: string } | { why: string };

const IDS_NAMED = 5;

function count(counted: Count): Said {
  if ("why" in counted) return counted;
  const { value, unjudged } = counted;
  return { text: unjudged > 0 ? `at least ${value} (${unjudged} could not be judged)` : String(value) };
}

const spread = (values: [string, number][] | undefined): Said =>
  values ? { text: values.map(([label, rows]) => `${label}: ${rows}`).join(", ") } : { why: NO_COLUMN };

function difference(compared: Compared, named: number): Said {
  if ("why" in compared) return compared;
  const some = (ids: string[], verb: string): string => {
    const shown = ids.filter(Boolean).slice(0, named);
    return `${ids.length} ${verb}${shown.length > 0 ? ` (${shown.join(", ")}${ids.length > shown.length ? ", …" : ""})` : ""}`;
  };
  const { added, changed, removed } = compared;
  if (changed) return { text: [some(added, "added"), some(changed, "changed"), some(removed, "removed")].join(", ") };
  return {
    text: `${some(added, "added or changed")}, ${some(removed, "removed or changed")}: no column tells rows apart`,
  };
}

function controls({ counts, tally }: RegisterFacts): Statement[] {
  if (!counts.notImplemented || !tally.controls) return [];
  const { excluded, partly } = tally.controls;
  const missing = count(counts.notImplemented);
  if ("text" in missing && excluded > 0) missing.text += `, of which ${excluded} marked as not applicable`;
  return [
    { label: "Controls not implemented", ...missing },
    ...(partly > 0 ? [{ label: "Partly implemented", text: String(partly) }] : []),
  ];
}

/** A register's facts, as the pack and the brief both state them. */
export function statementsOf(
  register: RegisterFacts,
  { period, baselinePeriod }: Facts,
  named = IDS_NAMED,
): Statement[] {
  const { tally, counts, sinceFiling } = register;
  return [
    { label: "Rows", text: tally.isPartial ? `at least ${tally.rows}: some could not be read` : String(tally.rows) },
    { label: "By status", ...spread(tally.byStatus) },
    { label: "By severity", ...spread(tally.bySeverity) },
    ...controls(register),
    { label: "Open", ...count(counts.open) },
    { label: `Opened in ${period}`, ...count(counts.opened) },
    { label: `Closed in ${period}`, ...count(counts.closed) },
    { label: "Overdue", ...count(counts.overdue) },
    { label: `Since the ${baselinePeriod ?? "last"} filing`, ...difference(sinceFiling, named) },
  ];
}
