import { declaredBy, NEVER_SELF_CONFIRMED, type Rule, type RuleState } from "#api";
import {
  approversMissing,
  approversUnder,
  DUAL_CONTROL_RULE,
  dualControlIsOn,
  listGroups,
  OPERATOR_ADVICE,
  passkeyHolders,
  type Roster,
  readRoster,
  revalidateOpenRequests,
  ruleOf,
  ruleProblem,
  saveRule,
  setDualControl,
  shortagesIn,
  weakenings,
} from "#approvals";
import type { Catalog, Command } from "#catalog";
import { DEFAULT_PAGE_ITEMS, holdsWords, type Principal, Refusal } from "#core";
import type { Tx } from "#db";
import { cancelAdminResets, withdrawAllInvitations } from "#identity";
import { controlCommand } from "#invoke";
import { addressesOf } from "./addresses.ts";

/** A provider's command has a rule whatever its effect, since policy may ask for an approval of any call. */
const takesRule = ({ effect, provider }: Command): boolean => effect === "consequential" || provider !== null;

async function hasRule(catalog: Catalog, by: Principal, name: string): Promise<boolean> {
  const command = await catalog.command(by, name);
  return name === DUAL_CONTROL_RULE || Boolean(command && takesRule(command));
}

export async function requireRule(catalog: Catalog, by: Principal, name: string): Promise<void> {
  if (!(await hasRule(catalog, by, name))) throw new Refusal("not_found", "No command of that name has a rule.");
}

function problemOf(roster: Roster, name: string, rule: Rule): string | null {
  const missing = approversMissing(roster, name, rule);
  if (missing === 0) return null;
  const problem = `The rule needs ${rule.quorum} approval(s), and ${rule.quorum - missing} reviewer(s) could give one.`;
  return name === DUAL_CONTROL_RULE && roster.dualControl ? `${problem} ${OPERATOR_ADVICE}` : problem;
}

/** Advice to add to a refusal, if the rule for dual control has too few approvers. */
async function operatorAdvice(tx: Tx): Promise<string> {
  const roster = await readRoster(tx);
  return roster.dualControl && shortagesIn(roster).has(DUAL_CONTROL_RULE) ? ` ${OPERATOR_ADVICE}` : "";
}

export async function describeRules(tx: Tx, commands: Command[], query: string): Promise<RuleState[]> {
  const holders = await passkeyHolders(tx);
  const roster = await readRoster(tx);
  const stored = roster.rules;
  const always = commands.filter((command) => takesRule(command) && (!command.provider || stored.has(command.name)));
  const matching = commands.filter(
    ({ name, title, effect, provider }) =>
      provider && !stored.has(name) && (query ? holdsWords(`${name} ${title}`, query) : effect === "consequential"),
  );
  const dualControl = { name: DUAL_CONTROL_RULE, title: "Changes under dual control" };
  const states: RuleState[] = [];
  for (const { name, title } of [...always, dualControl, ...matching.slice(0, DEFAULT_PAGE_ITEMS)]) {
    const rule = await ruleOf(tx, name);
    const approvers = await approversUnder(tx, rule);
    const lackPasskey = rule.requirePasskey ? approvers.filter((id) => !holders.includes(id)) : [];
    states.push({ name, title, rule, approvers, lackPasskey, problem: problemOf(roster, name, rule) });
  }
  return states;
}

/** With too few other approvers, dual control would block every change of this admin's for ever. */
async function requireOthers(tx: Tx, by: Principal, rule: Rule): Promise<void> {
  const others = (await approversUnder(tx, rule)).filter((id) => id !== by.memberId);
  if (others.length < rule.quorum) {
    throw new Refusal(
      "invalid_input",
      `Dual control needs ${rule.quorum} reviewer(s) besides you, and there are ${others.length}.${await operatorAdvice(tx)}`,
    );
  }
}

async function checkRule(tx: Tx, by: Principal, name: string, rule: Rule): Promise<Record<string, string>> {
  const groups = (await listGroups(tx)).map((group) => group.name);
  const unknown = rule.approvers.groups.find((group) => !groups.includes(group));
  if (unknown) throw new Refusal("invalid_input", `approvers.groups: there is no group "${unknown}".`);
  const people = await addressesOf(tx, rule.approvers.people, "approvers.people");
  if (rule.selfConfirm && NEVER_SELF_CONFIRMED.includes(name))
    throw new Refusal("invalid_input", `selfConfirm: under ${name}, another person always decides.`);
  const problem = await ruleProblem(tx, rule);
  if (problem) throw new Refusal("invalid_input", `Nobody could satisfy this. ${problem}${await operatorAdvice(tx)}`);
  if (name === DUAL_CONTROL_RULE) {
    if (rule.runOnApproval)
      throw new Refusal("invalid_input", "runOnApproval: the admin runs these changes, since some give them a link.");
    if (await dualControlIsOn(tx)) await requireOthers(tx, by, rule);
  }
  return people;
}

export function ruleCommands(): Command[] {
  return [
    controlCommand({
      ...declaredBy("PUT /rules/:name"),
      title: "Set an approval rule",
      description: "Replaces the rule for a command. Open requests must meet both the old rule and the new.",
      async prepare(by, { name }, catalog) {
        if (await hasRule(catalog, by, name)) return undefined;
        throw new Refusal(
          "invalid_input",
          `name: ${name} is neither a command that can need an approval, nor ${DUAL_CONTROL_RULE}.`,
          { field: "name" },
        );
      },
      async loosens(tx, by, { name, rule }) {
        const people = await checkRule(tx, by, name, rule);
        const ruleNow = await ruleOf(tx, name);
        const ways = weakenings(ruleNow, rule);
        return ways.length > 0
          ? { title: `Weaken the rule for ${name}: ${ways.join(", ")}`, facts: { ruleNow, people } }
          : undefined;
      },
      async run(tx, by, { name, rule }) {
        await checkRule(tx, by, name, rule);
        await saveRule(tx, by, name, rule);
        await revalidateOpenRequests(tx, by);
        return { name };
      },
    }),
    controlCommand({
      ...declaredBy("PUT /dual-control"),
      title: "Turn dual control on or off",
      description:
        "With dual control on, whatever loosens control needs a second person's approval. " +
        "Turning it on withdraws open invitations and the reset links that admins made.",
      loosens: async (_tx, _by, { enabled }) => (enabled ? undefined : { title: "Turn dual control off", facts: {} }),
      async run(tx, by, { enabled }) {
        if (enabled) await requireOthers(tx, by, await ruleOf(tx, DUAL_CONTROL_RULE));
        if ((await setDualControl(tx, by, enabled)) && enabled) {
          await withdrawAllInvitations(tx, by);
          await cancelAdminResets(tx);
        }
        return { enabled };
      },
    }),
  ];
}
