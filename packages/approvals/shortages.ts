import { type Group, Rule } from "#api";
import { isSetUpAccount, type Role, rolesWith } from "#core";
import { sql, type Tx } from "#db";
import { confirmsOwn } from "./approvers.ts";
import { DUAL_CONTROL_RULE, dualControlIsOn } from "./dual-control.ts";
import { listGroups } from "./groups.ts";
import { storedRules } from "./rules.ts";

/** All that decides whether a tenant's rules can be met. It is plain data, so a change can be tried on a copy. */
export interface Roster {
  members: { id: string; kind: string; roles: Role[] }[];
  groups: Pick<Group, "name" | "members">[];
  /** The rules that an admin has set, by name. */
  rules: Map<string, Rule>;
  dualControl: boolean;
}

/** Stands for every command that has no rule of its own. No command can have this name. */
export const DEFAULT_RULE = "(default)";

/**
 * Members who keep their roles but cannot sign in, because their identity provider dropped them or was turned off. A
 * member whose access merely expired can sign in again, and is not among them.
 */
const SHUT_OUT = sql`
  exists (select from tenant.outside_identities where member_id = m.id)
  and not exists (select from tenant.outside_identities where member_id = m.id and check_at is not null)
  and (not exists (select from tenant.sign_in_methods) or 'dropped' is not distinct from (
    select data ->> 'reason' from tenant.ledger
    where subject = 'countersign://members/' || m.id and type = 'member.access_ended' order by seq desc limit 1))`;

export async function readRoster(tx: Tx): Promise<Roster> {
  return {
    members: await tx.all(sql`
      select id, kind, roles from tenant.members m where removed_at is null and not (${SHUT_OUT})`),
    groups: await listGroups(tx),
    rules: await storedRules(tx),
    dualControl: await dualControlIsOn(tx),
  };
}

/** How many more approvers a rule needs before any request could be approved. A barred requester does not count. */
export function approversMissing(roster: Roster, name: string, rule: Rule): number {
  const { people, groups } = rule.approvers;
  const named = new Set([...people, ...roster.groups.flatMap((one) => (groups.includes(one.name) ? one.members : []))]);
  const anyone = people.length + groups.length === 0;
  const approvers = roster.members.filter(
    ({ id, kind, roles }) => kind === "person" && roles.includes("reviewer") && (anyone || named.has(id)),
  );
  const isDualControl = name === DUAL_CONTROL_RULE;
  const mayAsk = rolesWith(isDualControl ? "administer" : "write");
  const askers = roster.members.filter(
    (one) => !isSetUpAccount(one) && one.roles.some((role) => mayAsk.includes(role)),
  );
  const onlyApproversAsk = askers.length > 0 && askers.every((asker) => approvers.includes(asker));
  if (confirmsOwn(name, rule)) return Math.max(0, rule.quorum - approvers.length - (onlyApproversAsk ? 0 : 1));
  const barred = onlyApproversAsk && (isDualControl || !rule.requesterMayApprove) ? 1 : 0;
  return Math.max(0, rule.quorum - (approvers.length - barred));
}

/** The rules in force that have too few approvers, each with the number that it lacks. */
export function shortagesIn(roster: Roster): Map<string, number> {
  const rules = new Map([[DEFAULT_RULE, Rule.parse({})], ...roster.rules]);
  if (roster.dualControl && !rules.has(DUAL_CONTROL_RULE)) rules.set(DUAL_CONTROL_RULE, Rule.parse({}));
  const missing = [...rules].map(([name, rule]) => [name, approversMissing(roster, name, rule)] as const);
  return new Map(missing.filter(([, count]) => count > 0));
}
