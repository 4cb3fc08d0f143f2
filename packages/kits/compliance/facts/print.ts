import { writeTrends } from "#api";
import { plain, table } from "../markdown.ts";
import type { Facts, RegisterFacts } from "./facts.ts";
import { statementsOf } from "./statements.ts";

function printRegister(register: RegisterFacts, facts: Facts): string[] {
  const statements = statementsOf(register, facts);
  const known = statements.flatMap((each) => ("text" in each ? [[each.label, plain(each.text)]] : []));
  const byReason = new Map<string, string[]>();
  for (const each of statements) {
    const label = each.label.replace(/^./, (first) => first.toLowerCase());
    if ("why" in each) byReason.set(each.why, [...(byReason.get(each.why) ?? []), label]);
  }
  const unknown = [...byReason].map(([why, labels]) => `${labels.join(", ")} (${plain(why)})`);
  return [
    `### ${plain(register.title)}`,
    table(["Worked out by code", `Version ${register.version}`], known),
    ...(unknown.length > 0 ? [`Not worked out: ${unknown.join("; ")}.`] : []),
    ...(register.trends.length > 0 ? [writeTrends(register.trends)] : []),
  ];
}

/** The facts as blocks of the pack's Markdown. */
export function printFacts(facts: Facts): string[] {
  const { registers, gaps, others, dueBefore } = facts;
  const rest = others > 0 ? ` No register was found in ${others} of the documents.` : "";
  return [
    "**Facts worked out by code** from the tables in the pinned versions. " +
      `An item is overdue if it is open in that version and was due before ${dueBefore}.${rest}`,
    ...(gaps.length > 0
      ? [gaps.map(({ title, why }) => `- Not worked out for ${plain(title)}: ${plain(why)}.`).join("\n")]
      : []),
    ...registers.flatMap((register) => printRegister(register, facts)),
  ];
}
