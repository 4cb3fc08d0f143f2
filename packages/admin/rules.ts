import { declaredBy, isSharedRule, Named, NEVER_SELF_CONFIRMED, providerOfRule, type Rule, type RuleState } from "#api";
import {
  approversMissing,
  approversUnder,
  DUAL_CONTROL_RULE,
  deleteRule,
  dualControlIsOn,
  listGroups,
  OPERATOR_ADVICE,
  passkeyHolders,
  type Roster,
  type RuledCommand,
  readRoster,
  revalidateOpenRequests,
  ruleAmong,
  ruleNameFor,
  ruleOf,
  ruleProblem,
  saveRule,
  setDualControl,
  shortagesIn,
  storedRules,
} from "#approvals";
import type { Catalog, Command, Source } from "#catalog";
import { DEFAULT_PAGE_ITEMS, holdsWords, MAX_PATTERNS, type Principal, Refusal } from "#core";
import type { Tx } from "#db";
import { cancelAdminResets, withdrawAllInvitations } from "#identity";
import { controlCommand } from "#invoke";
import { findProvider } from "#providers";
import { addressesOf } from "./addresses.ts";
import { ruleLoosening } from "./rule-loosening.ts";

/** A provider's command has a rule whatever its effect, since policy may ask for an approval of any call. */
const takesRule = ({ effect, provider }: Command): boolean => effect === "consequential" || provider !== null;

/** What a rule's name stands for, if anything. */
async function findRuled(catalog: Catalog, by: Principal, name: string): Promise<RuledCommand | undefined> {
  if (name === DUAL_CONTROL_RULE || isSharedRule(name)) return { name };
  const command = await catalog.command(by, name);
  return command && takesRule(command) ? command : undefined;
}

export async function requireRuled(catalog: Catalog, by: Principal, name: string): Promise<RuledCommand> {
  const ruled = await findRuled(catalog, by, name);
  if (!ruled) throw new Refusal("not_found", "No command of that name has a rule.");
  return ruled;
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

function sharedRuleTitle(name: string): string {
  const provider = providerOfRule(name);
  return provider ? `The default for the provider ${provider}` : `Commands that fit ${name}`;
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
  const shared = [...stored.keys()].filter(isSharedRule).map((name) => ({ name, title: sharedRuleTitle(name) }));
  const states: RuleState[] = [];
  for (const ruled of [...always, dualControl, ...shared, ...matching.slice(0, DEFAULT_PAGE_ITEMS)]) {
    const { name, title } = ruled;
    const [rule, from = null] = [await ruleAmong(tx, stored, ruled), ruleNameFor(stored, ruled)];
    const approvers = await approversUnder(tx, rule);
    const lackPasskey = rule.requirePasskey ? approvers.filter((id) => !holders.includes(id)) : [];
    states.push({ name, title, from, rule, approvers, lackPasskey, problem: problemOf(roster, name, rule) });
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

async function checkSharedName(tx: Tx, name: string): Promise<void> {
  const refuse = (message: string): never => {
    throw new Refusal("invalid_input", `name: ${message}`, { field: "name" });
  };
  const provider = providerOfRule(name);
  if (provider !== undefined && !(await findProvider(tx, provider))) refuse("there is no such provider.");
  if (provider === undefined && !/^[\w*.-]+$/.test(name)) refuse("a pattern has letters, digits, -, _ and *.");
  const others = [...(await storedRules(tx)).keys()].filter((other) => other !== name && isSharedRule(other));
  if (others.length >= MAX_PATTERNS) refuse(`a tenant can have at most ${MAX_PATTERNS} patterns and defaults.`);
}

async function checkRule(tx: Tx, by: Principal, name: string, rule: Rule): Promise<Record<string, string>> {
  if (isSharedRule(name)) await checkSharedName(tx, name);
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

export function ruleCommands(kits: Map<string, Source>): Command[] {
  const builtIn = [...kits.values()].flatMap(({ commands }) => commands.filter(takesRule));
  return [
    controlCommand({
      ...declaredBy("PUT /rules/:name"),
      title: "Set an approval rule",
      description:
        "Replaces the rule for a command, a pattern or a provider. Open requests must meet both the old rule and the new.",
      async prepare(by, { name }, catalog) {
        if (await findRuled(catalog, by, name)) return undefined;
        throw new Refusal(
          "invalid_input",
          `name: ${name} is neither a command that can need an approval, a pattern, provider:NAME, nor ${DUAL_CONTROL_RULE}.`,
          { field: "name" },
        );
      },
      loosens: async (tx, by, { name, rule }) =>
        ruleLoosening(tx, { name, rule }, builtIn, { people: await checkRule(tx, by, name, rule) }),
      async run(tx, by, { name, rule }) {
        await checkRule(tx, by, name, rule);
        await saveRule(tx, by, name, rule);
        await revalidateOpenRequests(tx, by);
        return { name };
      },
    }),
    controlCommand({
      ...declaredBy("DELETE /rules/:name"),
      title: "Remove an approval rule",
      description: "Its commands then take the rule of a pattern or of their provider, or else the default.",
      output: Named,
      loosens: (tx, _by, { name }) => ruleLoosening(tx, { name }, builtIn),
      async run(tx, by, { name }) {
        if (!(await storedRules(tx)).has(name)) throw new Refusal("not_found", "No rule of that name is stored.");
        await deleteRule(tx, by, name);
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
