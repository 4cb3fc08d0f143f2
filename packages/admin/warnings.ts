import type { IntendedChange } from "#api";
import { DEFAULT_RULE, DUAL_CONTROL_RULE, OPERATOR_ADVICE, type Roster, readRoster, shortagesIn } from "#approvals";
import { MAX_RULES_IN_WARNING } from "#core";
import type { Tx } from "#db";

function inWords(names: string[], { dualControl }: Roster): string | undefined {
  const locked = dualControl && names.includes(DUAL_CONTROL_RULE);
  const others = names
    .filter((name) => !locked || name !== DUAL_CONTROL_RULE)
    .map((name) => (name === DEFAULT_RULE ? "the default rule" : `the rule ${name}`));
  const unnamed = others.splice(MAX_RULES_IN_WARNING).length;
  const list = new Intl.ListFormat("en-GB").format(unnamed > 0 ? [...others, `${unnamed} more`] : others);
  const sentences = [
    locked &&
      `Too few people are left to approve under the rule ${DUAL_CONTROL_RULE}, so no admin can add a reviewer, weaken a rule or turn dual control off. ${OPERATOR_ADVICE}`,
    list && `Too few people are left to approve under ${list}. Add a reviewer, or change the rule.`,
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}

/** Names the rules that lack more approvers after a change than before it. */
function warningOn(before: Roster, after: Roster): string | undefined {
  const earlier = shortagesIn(before);
  const worse = [...shortagesIn(after)].filter(([name, missing]) => missing > (earlier.get(name) ?? 0));
  return inWords(
    worse.map(([name]) => name),
    after,
  );
}

/** Makes a change, and warns if it leaves too few approvers. It never refuses, because a leaver must lose access. */
export async function warnedOf(tx: Tx, change: () => Promise<unknown>): Promise<{ warning?: string }> {
  const before = await readRoster(tx);
  await change();
  const warning = warningOn(before, await readRoster(tx));
  return warning ? { warning } : {};
}

/** The warning that a change would give. With no change, the one for things as they stand. */
export async function foreseeWarning(tx: Tx, { member, group }: IntendedChange): Promise<string | undefined> {
  const now = await readRoster(tx);
  if (!member && !group) return inWords([...shortagesIn(now).keys()], now);
  return warningOn(now, {
    ...now,
    members: now.members.map((one) => (one.id === member?.id ? { ...one, roles: member.roles } : one)),
    groups: now.groups.map((one) => (one.name === group?.name ? group : one)),
  });
}
