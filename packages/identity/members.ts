import type { EventData, MemberView } from "#api";
import {
  type Actor,
  isId,
  isSetUpAccount,
  memberUri,
  type Page,
  type PageRequest,
  type Principal,
  pageOf,
  prose,
  Refusal,
  type Role,
  readCursor,
  sha256,
} from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { hasWayIn, isLinked, SIGN_IN_WAY } from "./federation/methods.ts";

export type Member = Omit<MemberView, "hasPasskey" | "signIn">;

type ListedMember = Omit<MemberView, "hasPasskey">;

/** The account that has the tenant's own id is its directory's, which is in no list. */
const IS_LISTED = sql`removed_at is null and id <> tenant_id`;

const ACTIVE = sql`select id, kind, email, name, roles, joined_at from tenant.members where ${IS_LISTED}`;

/** The names of the teams of the member `m`, in order. */
export const GROUPS_OF_M = sql`array(select team.name from tenant.groups team where m.id = any(team.members) order by team.name)`;

export async function groupsOf(tx: Tx, memberId: string): Promise<string[]> {
  return (
    await tx.one<{ groups: string[] }>(sql`select ${GROUPS_OF_M} as groups from (select ${memberId}::uuid as id) m`)
  ).groups;
}

/** A member who has not been removed. */
export async function findMember(tx: Tx, id: string): Promise<Member | undefined> {
  return isId(id) ? tx.maybeOne<Member>(sql`${ACTIVE} and id = ${id}`) : undefined;
}

export function activeMembers(tx: Tx): Promise<Member[]> {
  return tx.all<Member>(sql`${ACTIVE} order by email`);
}

/** Every member, with all that a policy can know of them. */
export function membersWithGroups(
  tx: Tx,
): Promise<Pick<Principal, "memberId" | "kind" | "name" | "email" | "roles" | "groups">[]> {
  return tx.all(sql`
    select id as member_id, kind, name, email, roles, coalesce(groups, '{}') as groups from tenant.members
      left join (select id, array_agg(name order by name) as groups from tenant.groups, unnest(members) id group by id) teams
      using (id)
    where ${IS_LISTED} order by email`);
}

/** Adds a person who has no password. */
export async function addPerson(
  tx: WriteTx,
  by: Actor,
  { id, email, name }: Pick<Member, "id" | "email" | "name">,
  data: EventData["member.joined"],
): Promise<void> {
  await tx.run(sql`
    insert into tenant.members (id, kind, email, name, roles, joined_at)
    values (${id}, 'person', ${email}, ${name}, ${data.roles}, ${tx.now})`);
  await tx.run(
    sql`insert into directory.sign_in_hints values (${sha256(email)}, ${tx.tenantId}) on conflict do nothing`,
  );
  await tx.run(sql`update tenant.invitations set closed_at = ${tx.now} where email = ${email} and closed_at is null`);
  await append(tx, by, { type: "member.joined", subject: memberUri(id), data });
}

export async function listMembers(tx: Tx, { cursor, limit }: PageRequest): Promise<Page<ListedMember>> {
  const list = `${tx.tenantId}/members`;
  const after = readCursor(list, cursor, prose(254)) ?? "";
  const members = await tx.all<ListedMember>(sql`
    select id, kind, email, name, roles, joined_at, ${SIGN_IN_WAY} as sign_in from tenant.members m
    where ${IS_LISTED} and email > ${after} order by email limit ${limit + 1}`);
  return pageOf(list, members, limit, (member) => member.email);
}

export async function requireMember(tx: Tx, id: string): Promise<Member> {
  const member = await findMember(tx, id);
  if (!member) throw new Refusal("not_found", "There is no such member.");
  return member;
}

async function requireAnotherAdmin(tx: WriteTx, leaving: Member): Promise<void> {
  if (!leaving.roles.includes("admin")) return;
  const others = await tx.all<Member>(
    sql`${ACTIVE} and kind = 'person' and 'admin' = any(roles) and id <> ${leaving.id}`,
  );
  for (const { id } of others) if (await hasWayIn(tx, id)) return;
  throw new Refusal(
    "conflict",
    `${leaving.email} is the only admin who can sign in. Make another member an admin first.`,
  );
}

/** Sets roles, and says whether they changed. No last-admin check: an identity provider may take any role. */
export async function recordRoles(tx: WriteTx, by: Actor, member: Member, roles: Role[]): Promise<boolean> {
  if (member.roles.join() === roles.join()) return false;
  await tx.one(sql`update tenant.members set roles = ${roles} where id = ${member.id} returning id`);
  await append(tx, by, {
    type: "member.roles_changed",
    subject: memberUri(member.id),
    data: { from: member.roles, to: roles },
  });
  return true;
}

export async function setRoles(tx: WriteTx, by: Actor, id: string, roles: Role[]): Promise<Member> {
  const member = await requireMember(tx, id);
  if (member.roles.join() === roles.join()) return member;
  if (await isLinked(tx, id)) {
    throw new Refusal("conflict", `The roles of ${member.email} come from their groups at the identity provider.`);
  }
  if (isSetUpAccount(member))
    throw new Refusal("conflict", "This service account only applies the set-up, and takes no roles.");
  if (member.kind === "service" && (roles.includes("admin") || roles.includes("reviewer"))) {
    throw new Refusal("invalid_input", "roles: a service account can be an author or an auditor.");
  }
  if (!roles.includes("admin")) await requireAnotherAdmin(tx, member);
  await recordRoles(tx, by, member, roles);
  return { ...member, roles };
}

export async function removeMember(tx: WriteTx, by: Actor, id: string): Promise<void> {
  await requireAnotherAdmin(tx, await requireMember(tx, id));
  await endMembership(tx, by, id);
}

/** Removes anyone, even the last admin. The row stays, because records name it. The address is free for a new member. */
export async function endMembership(tx: WriteTx, by: Actor, id: string): Promise<void> {
  const member = await requireMember(tx, id);
  await tx.one(
    sql`update tenant.members set removed_at = ${tx.now}, password_hash = null where id = ${id} returning id`,
  );
  await tx.run(sql`update tenant.grants set revoked_at = ${tx.now} where member_id = ${id} and revoked_at is null`);
  await tx.run(sql`update tenant.outside_identities set sealed_refresh_token = null where member_id = ${id}`);
  await tx.run(sql`
    delete from directory.sign_in_hints where email_hash = ${sha256(member.email)} and tenant_id = ${tx.tenantId}`);
  await append(tx, by, { type: "member.removed", subject: memberUri(id) });
}
