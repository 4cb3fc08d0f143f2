import { Rule } from "#api";
import type { Actor } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { dualControlIsOn } from "./dual-control.ts";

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

/** A rule has its command's name. All changes under dual control share one rule. */
export async function ruleOf(tx: Tx, name: string): Promise<Rule> {
  const stored = await tx.maybeOne<{ rule: Rule }>(sql`select rule from tenant.approval_rules where name = ${name}`);
  return stored?.rule ?? Rule.parse({ requesterMayApprove: await authorApproves(tx, name) });
}

export async function storedRuleNames(tx: Tx): Promise<string[]> {
  return (await tx.all<{ name: string }>(sql`select name from tenant.approval_rules`)).map(({ name }) => name);
}

export async function saveRule(tx: WriteTx, by: Actor, name: string, rule: Rule): Promise<void> {
  await tx.run(sql`
    insert into tenant.approval_rules (name, rule) values (${name}, ${rule})
    on conflict (tenant_id, name) do update set rule = excluded.rule`);
  await append(tx, by, { type: "rule.changed", subject: ruleUri(name), data: { rule } });
}
