import type { Explanation, PolicyRule } from "#api";
import type { Catalog, Command } from "#catalog";
import {
  can,
  isSetUpAccount,
  type Json,
  oneLine,
  type Principal,
  parseInput,
  Refusal,
  requirePermission,
  rolesWith,
} from "#core";
import type { Tx } from "#db";
import { activeMembers, groupsOf } from "#identity";
import type { Member, PolicyEvaluator, Step, Target } from "#policy";
import { coerce } from "./coerce.ts";
import { adapterOf, handlerOf } from "./define.ts";
import { requireFit } from "./json-schema.ts";

const readsArguments = ({ require, approvalWhen, hideFields, maxRows }: PolicyRule): boolean =>
  Boolean(require || approvalWhen || hideFields?.length || maxRows);

function uncheckedCaveat(rules: PolicyRule[]): string {
  const names = rules.filter(readsArguments).map(({ name }) => `"${name}"`);
  const which = names.length > 0 ? ` Rules that depend on them: ${names.join(", ")}.` : "";
  return `No input was given, so its arguments went unchecked. A call may still be denied, or need an approval.${which}`;
}

/** Explains why a member's call would be allowed or denied or, with no input, whether they see the command. */
export async function explain(
  catalog: Catalog,
  asker: Principal,
  member: Member,
  name: string,
  raw: Json | undefined,
): Promise<Explanation> {
  const command = await catalog.command(asker, name);
  if (!command) throw new Refusal("not_found", `There is no command ${oneLine(name.slice(0, 100))}.`);
  const { effect, permission, heldBack } = command;
  const handler = await handlerOf(asker, command);
  const roles = `It needs the role ${rolesWith(permission).join(" or ")}.`;
  const steps: Step[] = [{ rule: "role", outcome: can(member, permission) ? "passes" : "denies", detail: roles }];
  if (isSetUpAccount(member))
    steps.push({ rule: "set-up account", outcome: "denies", detail: "It may only apply the set-up." });
  const sees = handler.effect !== "outside" || (await handler.evaluator.allows(member, handler.target));
  let input: Json | undefined;
  try {
    const coerced = raw && sees && coerce(command.inputSchema, raw, command.keepsNull);
    const adapter = adapterOf(command);
    if (coerced && adapter) {
      await requireFit(asker.tenantId, adapter.inputSchema, coerced);
      input = adapter.toInput(coerced as Json);
    } else if (coerced)
      input = handler.effect === "outside" ? await handler.validate(coerced) : parseInput(handler.input, coerced);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code === "rate_limited") throw error;
    steps.push({ rule: "input schema", outcome: "denies", detail: error.message });
  }
  const { steps: evaluated = [], rules = [] } =
    handler.effect === "outside" ? await handler.evaluator.explain(member, handler.target, input) : {};
  // Only admins and auditors may see the rules that did not apply.
  steps.push(...evaluated.filter(({ outcome }) => outcome !== "skipped" || can(asker, "audit")));
  if (heldBack)
    steps.push({ rule: "pinning", outcome: "denies", detail: "It changed, and no admin has accepted that." });
  if (effect === "consequential") steps.push({ rule: "effect", outcome: "gates", detail: "It is consequential." });
  const allowed = !steps.some(({ outcome }) => outcome === "denies");
  const needsApproval = allowed && steps.some(({ outcome }) => outcome === "gates");
  const argumentsChecked = raw !== undefined;
  const caveat = allowed && !argumentsChecked ? uncheckedCaveat(rules) : null;
  return { command: name, member: member.email, allowed, needsApproval, argumentsChecked, caveat, steps };
}

/** The rules of policy that apply to a member's calls of a command. */
export async function rulesOn(by: Principal, command: Command): Promise<PolicyRule[]> {
  const handler = await handlerOf(by, command);
  return handler.effect === "outside" ? (await handler.evaluator.evaluate(by, handler.target)).rules : [];
}

/** The policy that governs a command. Undefined for another command's adapter, and for a kit's that lacks its provider. */
export async function policyOf(
  by: Principal,
  command: Command,
): Promise<{ evaluator: PolicyEvaluator; target: Target } | "none" | undefined> {
  if (adapterOf(command)) return undefined;
  if (command.policy) return command.policy();
  try {
    const handler = await handlerOf(by, command);
    return handler.effect === "outside" ? handler : "none";
  } catch (error) {
    if (error instanceof Refusal && error.code !== "rate_limited") return undefined;
    throw error;
  }
}

/** The fields that a provider's policy hides from a member in one command. Undefined if it has no such command now. */
export async function hiddenFrom(
  catalog: Catalog,
  by: Principal,
  provider: string | null,
  name: string,
): Promise<string[] | undefined> {
  const command = await catalog.command(by, name);
  const policy = command && (await policyOf(by, adapterOf(command)?.over ?? command));
  if (!policy || policy === "none" || policy.evaluator.provider !== provider) return undefined;
  return policy.evaluator.hiddenFrom(by, policy.target);
}

/** Finds the member to explain a call for, by id or email. Only admins and auditors may name someone else. */
export async function memberAskedAbout(tx: Tx, by: Principal, named: string | undefined): Promise<Member> {
  if (named === undefined || named === by.memberId || named.toLowerCase() === by.email) return by;
  requirePermission(by, "audit", "ask about another member");
  const member = (await activeMembers(tx)).find(({ id, email }) => id === named || email === named.toLowerCase());
  if (!member) throw new Refusal("not_found", "There is no such member.");
  return { ...member, memberId: member.id, groups: await groupsOf(tx, member.id) };
}
