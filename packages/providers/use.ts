import { EFFECTS } from "#api";
import { can, type Principal } from "#core";
import { PolicyEvaluator, type Target } from "#policy";
import type { Definitions } from "./driver.ts";
import { effectOf } from "./effects.ts";
import { type Provider, policyNamesOf } from "./record.ts";

/** Until the definitions are read, the names that the policy allows stand for them. */
function namedByPolicy({ policy }: Provider): Target[] {
  const names = policy.rules.flatMap(({ access, commands }) => (access === "allow" ? commands : []));
  return names.flatMap((name) => EFFECTS.map((effect) => ({ names: [name], key: name, effect })));
}

/** Whether a member's own account at a provider would serve anything. `ofKits` are the kits' commands that call it. */
export async function hasUseFor(
  by: Principal,
  provider: Provider,
  { resources }: Definitions,
  ofKits: Target[],
): Promise<boolean> {
  // An MCP server's definitions are read with an admin's account, whatever that admin may call.
  if (provider.kind === "mcp" && can(by, "administer")) return true;
  const evaluator = new PolicyEvaluator(provider);
  const own = provider.entries.map(
    (entry): Target => ({ names: policyNamesOf(provider, entry), key: entry.key, effect: effectOf(provider, entry) }),
  );
  const known = [...own, ...ofKits];
  const targets = known.length > 0 || resources ? known : namedByPolicy(provider);
  return (
    (await evaluator.visible(by, targets, (target) => target)).length > 0 ||
    (resources && evaluator.mayAllowResources(by))
  );
}
