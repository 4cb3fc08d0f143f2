import type { Group, Rule } from "#api";
import { type Actor, MAX_GROUPS, Refusal } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { voidWatchers } from "./states.ts";

export const groupUri = (name: string): string => `countersign://groups/${encodeURIComponent(name)}`;

/** The members of the team `g` who have not been removed, in order. */
export const MEMBERS_OF_G: Sql = sql`
  array(select id::text from unnest(g.members) id join tenant.members using (id) where removed_at is null order by id)`;

const GROUPS = sql`
  select name, ${MEMBERS_OF_G} as members, source, waiting,
    case source when 'identity_provider' then follows end as identity_provider_group
  from tenant.groups g`;

export const listGroups = (tx: Tx): Promise<Group[]> => tx.all(sql`${GROUPS} order by name`);

export const teamNames = async (tx: Tx): Promise<string[]> =>
  (await tx.all<{ name: string }>(sql`select name from tenant.groups`)).map(({ name }) => name);

export const findGroup = (tx: Tx, name: string): Promise<Group | undefined> =>
  tx.maybeOne(sql`${GROUPS} where name = ${name}`);

/** The names of the approval rules that name a team. */
export async function rulesNaming(tx: Tx, name: string): Promise<string[]> {
  const rules = await tx.all<{ name: string }>(sql`
    select name from tenant.approval_rules where rule -> 'approvers' -> 'groups' ? ${name} order by name`);
  return rules.map((rule) => rule.name);
}

/** A rule from the past, which also names today's names of those of its teams that were renamed since. */
export async function withRenamedTeams(tx: Tx, rule: Rule): Promise<Rule> {
  const { people, groups } = rule.approvers;
  if (groups.length === 0) return rule;
  const renamed = await tx.all<{ name: string }>(sql`select name from tenant.groups where former_names && ${groups}`);
  return { ...rule, approvers: { people, groups: [...groups, ...renamed.map(({ name }) => name)] } };
}

/** The notification channels that serve a team. */
export function channelsServing(tx: Tx, name: string): Promise<{ name: string; showSummary: boolean }[]> {
  return tx.all(sql`select name, show_summary from tenant.channels where team = ${name} order by name`);
}

export interface NewGroup extends Pick<Group, "name" | "members"> {
  source?: Group["source"];
  /** The id of the SCIM group, or the name of the identity provider's group. */
  follows?: string | undefined;
}

export async function saveGroup(tx: WriteTx, by: Actor, group: NewGroup): Promise<void> {
  const { name, members, source = "manual", follows } = group;
  const { count } = await tx.one<{ count: number }>(sql`select count(*) from tenant.groups where name <> ${name}`);
  if (count >= MAX_GROUPS) throw new Refusal("conflict", `A tenant can have at most ${MAX_GROUPS} teams.`);
  await tx.run(sql`
    insert into tenant.groups (name, members, source, follows) values (${name}, ${members}, ${source}, ${follows})
    on conflict (tenant_id, name) do update
    set members = excluded.members, source = excluded.source, follows = excluded.follows, waiting = null`);
  const data = { members, ...(follows && { source, follows }) };
  await append(tx, by, { type: "group.changed", subject: groupUri(name), data });
  await voidWatchers(tx, by, groupUri(name), "What fills the team was changed.");
}

/** Why a team cannot be deleted, if it cannot. */
export async function obstacleToDeleting(tx: Tx, name: string): Promise<string | undefined> {
  const [rule] = await rulesNaming(tx, name);
  if (rule) return `The rule for ${rule} names this team. Change the rule first.`;
  const [channel] = await channelsServing(tx, name);
  return channel && `The channel "${channel.name}" serves this team. Change the channel first.`;
}

export async function deleteGroup(tx: WriteTx, by: Actor, name: string): Promise<void> {
  const obstacle = await obstacleToDeleting(tx, name);
  if (obstacle) throw new Refusal("conflict", obstacle);
  const deleted = await tx.maybeOne<{ source: string; follows: string | null }>(
    sql`delete from tenant.groups where name = ${name} returning source, follows`,
  );
  if (!deleted) throw new Refusal("not_found", "There is no such team.");
  if (deleted.source === "scim") await tx.run(sql`delete from tenant.scim_groups where id = ${deleted.follows}`);
  await append(tx, by, { type: "group.deleted", subject: groupUri(name) });
  await voidWatchers(tx, by, groupUri(name), "The team was deleted.");
}
