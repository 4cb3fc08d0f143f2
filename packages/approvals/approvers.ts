// Whom a rule lets approve, and how one rule asks for less than another.
import { NEVER_SELF_CONFIRMED, type Rule } from "#api";
import { sql, type Tx } from "#db";
import { DUAL_CONTROL_RULE } from "./dual-control.ts";
import { authorApproves } from "./rules.ts";
import { barredBySetUp } from "./set-up-requests.ts";

export const confirmsOwn = (name: string, rule: Rule): boolean =>
  rule.selfConfirm === true && !NEVER_SELF_CONFIRMED.includes(name);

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
  const barred = name === DUAL_CONTROL_RULE ? await barredBySetUp(tx, requesterId) : [];
  const reviewers = (await approversUnder(tx, rule)).filter((id) => !barred.includes(id));
  const needsNoRole =
    confirmsOwn(name, rule) || (rule.requesterMayApprove && !namesAnyone(rule) && (await authorApproves(tx, name)));
  if (!needsNoRole) return reviewers;
  const requester = await tx.maybeOne(
    sql`select id from tenant.members where id = ${requesterId} and removed_at is null and kind = 'person'`,
  );
  return requester ? [...new Set([...reviewers, requesterId])] : reviewers;
}

/** Why nobody could satisfy a rule today, if so. */
export async function ruleProblem(tx: Tx, rule: Rule): Promise<string | undefined> {
  const { length } = await approversUnder(tx, rule);
  if (length + (rule.selfConfirm ? 1 : 0) >= rule.quorum) return undefined;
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
    next.selfConfirm === true && !current.selfConfirm && "requesters may confirm their own calls",
    !next.requirePasskey && current.requirePasskey && "no passkey is needed",
    next.runOnApproval && !current.runOnApproval && "it runs as soon as it is approved",
  ].filter((way) => way !== false);
}
