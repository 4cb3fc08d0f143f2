import type { Group } from "#api";
import { type Actor, MAX_GROUPS, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";

const groupUri = (name: string): string => `countersign://groups/${encodeURIComponent(name)}`;

export function listGroups(tx: Tx): Promise<Group[]> {
  return tx.all<Group>(sql`
    select name, array(select id::text from tenant.members where id = any(g.members) and removed_at is null order by id) as members
    from tenant.groups g order by name`);
}

export async function saveGroup(tx: WriteTx, by: Actor, { name, members }: Group): Promise<void> {
  const others = (await listGroups(tx)).filter((group) => group.name !== name);
  if (others.length >= MAX_GROUPS) throw new Refusal("conflict", `A tenant can have at most ${MAX_GROUPS} groups.`);
  await tx.run(sql`
    insert into tenant.groups (name, members) values (${name}, ${members})
    on conflict (tenant_id, name) do update set members = excluded.members`);
  await append(tx, by, { type: "group.changed", subject: groupUri(name), data: { members } });
}

export async function deleteGroup(tx: WriteTx, by: Actor, name: string): Promise<void> {
  const using = await tx.maybeOne<{ name: string }>(sql`
    select name from tenant.approval_rules where rule -> 'approvers' -> 'groups' ? ${name}`);
  if (using) throw new Refusal("conflict", `The rule for ${using.name} names this group. Change the rule first.`);
  const channel = await tx.maybeOne<{ name: string }>(
    sql`select name from tenant.channels where team = ${name} limit 1`,
  );
  if (channel)
    throw new Refusal("conflict", `The channel "${channel.name}" serves this team. Change the channel first.`);
  if ((await tx.run(sql`delete from tenant.groups where name = ${name}`)) === 0) {
    throw new Refusal("not_found", "There is no such group.");
  }
  await append(tx, by, { type: "group.deleted", subject: groupUri(name) });
}
