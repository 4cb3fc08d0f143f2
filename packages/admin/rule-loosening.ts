import { providerOfRule, providerRuleName, type Rule } from "#api";
import { type RuledCommand, ruleAmong, type StoredRules, storedRules, weakenings } from "#approvals";
import { covers, isPattern, type Json, nameFittingBoth } from "#core";
import type { Tx } from "#db";
import type { Loosening } from "#invoke";
import { commandNamesOf, listProviders, type Provider } from "#providers";

const COMMANDS_SHOWN = 100;

/** The commands of today that the rule of this name could come to apply to, or stop applying to. */
function presentUnder(name: string, builtIn: RuledCommand[], providers: Provider[]): RuledCommand[] {
  const ofProviders = providers.flatMap((one) =>
    commandNamesOf(one).map((command) => ({ name: command, provider: one.name })),
  );
  const provider = providerOfRule(name);
  return [...builtIn, ...ofProviders].filter((command) =>
    provider ? command.provider === provider : covers([name], [command.name]),
  );
}

/** Stand-ins for the commands that may appear under a pattern: one for each rule whose place it could take. */
function laterUnder(pattern: string, stored: StoredRules, providers: Provider[]): RuledCommand[] {
  const spaces = providers.map(({ name, namespace }) => ({
    provider: name,
    names: namespace ? `${namespace}_*` : "*",
  }));
  const withDefault = spaces.filter(({ provider }) => stored.has(providerRuleName(provider)));
  const rivals = new Set(["*", ...[...stored.keys()].filter(isPattern), ...withDefault.map(({ names }) => names)]);
  return [...rivals].flatMap((rival) => {
    const name = nameFittingBoth(pattern, rival);
    if (name === undefined) return [];
    const owners = spaces.filter(({ names }) => covers([names], [name]));
    return owners.length > 0 ? owners.map(({ provider }) => ({ name, provider })) : [{ name }];
  });
}

/** How saving a rule, or with none removing it, would weaken the rule of any command. */
export async function ruleLoosening(
  tx: Tx,
  { name, rule }: { name: string; rule?: Rule },
  builtIn: RuledCommand[],
  facts: Json = {},
): Promise<Loosening | undefined> {
  const now: StoredRules = await storedRules(tx);
  const next = new Map(now);
  if (rule) next.set(name, rule);
  else next.delete(name);
  const providers = await listProviders(tx);
  const present = presentUnder(name, builtIn, providers);
  const later = isPattern(name) ? laterUnder(name, now, providers) : [];
  // A provider's default, or the rule of a command that is not offered now, stands for itself.
  if (providerOfRule(name) || present.length + later.length === 0) later.push({ name, provider: providerOfRule(name) });
  const weakened: { command: RuledCommand; ruleNow: Rule; ruleAfter: Rule; ways: string[] }[] = [];
  for (const command of [...present, ...later]) {
    const [ruleNow, ruleAfter] = [await ruleAmong(tx, now, command), await ruleAmong(tx, next, command)];
    const ways = weakenings(ruleNow, ruleAfter);
    if (ways.length > 0) weakened.push({ command, ruleNow, ruleAfter, ways });
  }
  const [first] = weakened;
  if (!first) return undefined;
  const commands = weakened
    .filter(({ command }) => !later.includes(command) && command.name !== name)
    .map(({ command }) => command.name);
  const ways = [...new Set(weakened.flatMap((one) => one.ways))].join(", ");
  return {
    title: `${rule ? "Weaken" : "Remove"} the rule for ${name}: ${ways}`,
    facts: {
      ruleNow: first.ruleNow,
      ...(!rule && { ruleAfter: first.ruleAfter }),
      ...facts,
      ...(commands.length > 0 && { weakenedCount: commands.length, weakened: commands.slice(0, COMMANDS_SHOWN) }),
    },
  };
}
