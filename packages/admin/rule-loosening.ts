import { providerOfRule, type Rule } from "#api";
import { type RuledCommand, ruleAmong, type StoredRules, storedRules, weakenings } from "#approvals";
import { covers, type Json } from "#core";
import type { Tx } from "#db";
import type { Loosening } from "#invoke";
import { commandNamesOf, listProviders } from "#providers";

const COMMANDS_SHOWN = 100;

/** The commands that the rule of this name could come to apply to, or stop applying to. */
async function reachOf(tx: Tx, name: string, builtIn: RuledCommand[]): Promise<RuledCommand[]> {
  const ofProviders = (await listProviders(tx)).flatMap((one) =>
    commandNamesOf(one).map((command) => ({ name: command, provider: one.name })),
  );
  const provider = providerOfRule(name);
  const known = [...builtIn, ...ofProviders].filter((command) =>
    provider ? command.provider === provider : covers([name], [command.name]),
  );
  // The name itself stands for the commands that may appear later.
  return provider || known.length === 0 ? [...known, { name, provider }] : known;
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
  const weakened: { command: string; ruleNow: Rule; ruleAfter: Rule; ways: string[] }[] = [];
  for (const command of await reachOf(tx, name, builtIn)) {
    const [ruleNow, ruleAfter] = [await ruleAmong(tx, now, command), await ruleAmong(tx, next, command)];
    const ways = weakenings(ruleNow, ruleAfter);
    if (ways.length > 0) weakened.push({ command: command.name, ruleNow, ruleAfter, ways });
  }
  const [first] = weakened;
  if (!first) return undefined;
  const commands = weakened.map(({ command }) => command).filter((command) => command !== name);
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
