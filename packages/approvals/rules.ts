import { providerRuleName, Rule } from "#api";
import { type Actor, covers, isPattern } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { DUAL_CONTROL_RULE, dualControlIsOn } from "./dual-control.ts";

/** A release can be taken back, so by default its requester may approve it, without the reviewer role. */
const AUTHOR_APPROVES = { command: "publish_release_notes", kit: "release-notes" };

export const defaultRuleFor = (name: string): Rule =>
  Rule.parse({ requesterMayApprove: name === AUTHOR_APPROVES.command });

/**
 * Whether that exception applies. It does not while the kit is off, when a provider's command could have the name, or
 * under dual control, when it would let an admin publish alone.
 */
export async function authorApproves(tx: Tx, name: string): Promise<boolean> {
  if (name !== AUTHOR_APPROVES.command || (await dualControlIsOn(tx))) return false;
  return Boolean(await tx.maybeOne(sql`select name from tenant.kits where name = ${AUTHOR_APPROVES.kit} and enabled`));
}

export const ruleUri = (name: string): string => `countersign://rules/${name}`;

/** The rules that an admin has set, by the name of a command, by a pattern, or as a provider's default. */
export type StoredRules = ReadonlyMap<string, Rule>;

/** A command, as far as its rule depends on it. All changes under dual control count as one command. */
export interface RuledCommand {
  name: string;
  provider?: string | null | undefined;
}

const literalLength = (pattern: string): number => pattern.replaceAll("*", "").length;

/** The name of the stored rule that applies: the command's own, else its longest pattern, else its provider's default. */
export function ruleNameFor(stored: StoredRules, { name, provider }: RuledCommand): string | undefined {
  if (stored.has(name)) return name;
  if (name === DUAL_CONTROL_RULE) return undefined;
  const [pattern] = [...stored.keys()]
    .filter((one) => isPattern(one) && covers([one], [name]))
    .sort((one, other) => literalLength(other) - literalLength(one) || (one < other ? -1 : 1));
  return pattern ?? (provider && stored.has(providerRuleName(provider)) ? providerRuleName(provider) : undefined);
}

/** The rule that applies to a command, if `stored` were the tenant's rules. */
export async function ruleAmong(tx: Tx, stored: StoredRules, command: RuledCommand): Promise<Rule> {
  const rule = stored.get(ruleNameFor(stored, command) ?? "");
  return rule ?? Rule.parse({ requesterMayApprove: await authorApproves(tx, command.name) });
}

async function selectRules(tx: Tx, condition: Sql): Promise<Map<string, Rule>> {
  const rows = await tx.all<{ name: string; rule: Rule }>(
    sql`select name, rule from tenant.approval_rules where ${condition} order by name`,
  );
  return new Map(rows.map(({ name, rule }) => [name, rule]));
}

export const storedRules = (tx: Tx): Promise<Map<string, Rule>> => selectRules(tx, sql`true`);

export async function ruleOf(tx: Tx, name: string, provider?: string | null): Promise<Rule> {
  const names = [name, ...(provider ? [providerRuleName(provider)] : [])];
  return ruleAmong(tx, await selectRules(tx, sql`name = any(${names}) or name like '%*%'`), { name, provider });
}

export async function saveRule(tx: WriteTx, by: Actor, name: string, rule: Rule): Promise<void> {
  await tx.run(sql`
    insert into tenant.approval_rules (name, rule) values (${name}, ${rule})
    on conflict (tenant_id, name) do update set rule = excluded.rule`);
  await append(tx, by, { type: "rule.changed", subject: ruleUri(name), data: { rule } });
}

export async function deleteRule(tx: WriteTx, by: Actor, name: string): Promise<void> {
  await tx.run(sql`delete from tenant.approval_rules where name = ${name}`);
  await append(tx, by, { type: "rule.changed", subject: ruleUri(name), data: { rule: null } });
}
