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
async function authorApproves(tx: Tx, name: string): Promise<boolean> {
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

const namesAnyone = ({ approvers }: Rule): boolean => approvers.people.length + approvers.groups.length > 0;

/** The people whom a rule lets approve today, each once. They are always reviewers, and never service accounts. */
export async function approversUnder(tx: Tx, rule: Rule): Promise<string[]> {
  const { people, groups } = rule.approvers;
  const members = await tx.all<{ id: string }>(sql`
    select id from tenant.members
    where removed_at is null and kind = 'person' and 'reviewer' = any(roles) and (
      ${!namesAnyone(rule)} or id = any(${people})
      or exists (select from tenant.groups g where g.name = any(${groups}) and id = any(g.members)))
    order by id`);
  return members.map(({ id }) => id);
}

/** The rule's reviewers, and also the requester if both the command and the rule allow that. */
export async function approversOf(tx: Tx, name: string, rule: Rule, requesterId: string): Promise<string[]> {
  const reviewers = await approversUnder(tx, rule);
  if (!rule.requesterMayApprove || namesAnyone(rule) || !(await authorApproves(tx, name))) return reviewers;
  const requester = await tx.maybeOne(
    sql`select id from tenant.members where id = ${requesterId} and removed_at is null and kind = 'person'`,
  );
  return requester ? [...new Set([...reviewers, requesterId])] : reviewers;
}

/** Why nobody could satisfy a rule today, if so. */
export async function ruleProblem(tx: Tx, rule: Rule): Promise<string | undefined> {
  const { length } = await approversUnder(tx, rule);
  if (length >= rule.quorum) return undefined;
  return `The rule needs ${rule.quorum} approval(s), and ${length} reviewer(s) could give one.`;
}

/** Each way in which `next` asks for less than `current`. */
export function weakenings(current: Rule, next: Rule): string[] {
  const adds = (kind: keyof Rule["approvers"]): boolean =>
    next.approvers[kind].some((name) => !current.approvers[kind].includes(name));
  const widens = namesAnyone(current) && (!namesAnyone(next) || adds("people") || adds("groups"));
  return [
    widens && "more people may approve",
    next.quorum < current.quorum && "fewer approvals are needed",
    next.expiresInSeconds > current.expiresInSeconds && "requests last longer",
    next.requesterMayApprove && !current.requesterMayApprove && "the requester may approve",
    !next.requirePasskey && current.requirePasskey && "no passkey is needed",
    next.runOnApproval && !current.runOnApproval && "it runs as soon as it is approved",
  ].filter((way) => way !== false);
}
