// How a SCIM user comes to be a member, and stops being one. Nothing here changes a role, an address or a link.
import { dualControlIsOn, removeAllPasskeys, revalidateOpenRequests } from "#approvals";
import type { Actor } from "#core";
import { sql, type Tx } from "#db";
import { activeIdentityProvider, addPerson, BARRED, endMembership, LINKS, readmit, subjectFor } from "#identity";
import type { WriteTx } from "#ledger";

/** What finds a SCIM user among the members. The texts but `externalId` are in lower case. */
export interface Identifiers {
  userName: string;
  externalId: string | null;
  email: string | null;
}

/** The member whom the directory means: by their linked identity, else by address. `userId` is their SCIM user. */
export async function matchingMember(
  tx: Tx,
  { userName, externalId, email }: Identifiers,
): Promise<{ id: string; userId: string | null } | undefined> {
  const idp = await activeIdentityProvider(tx);
  const subject = idp && subjectFor(idp.settings, externalId);
  return tx.maybeOne(sql`
    select m.id, u.id as user_id from (
      select member_id as id, 1 as rank from ${LINKS} where subject = ${subject}
      union all select id, 2 from tenant.members where email = ${userName} and removed_at is null
      union all select id, 3 from tenant.members where email = ${email} and removed_at is null
    ) found join tenant.members m using (id) left join tenant.scim_users u on u.member_id = m.id
    where m.kind = 'person' and m.removed_at is null order by rank limit 1`);
}

/**
 * Makes an active SCIM user a new member with no role, and gives the id for their row. A person whom an admin removed
 * stays removed. One with no address, or with an open invitation, becomes a member when they first come.
 */
export async function provision(
  tx: WriteTx,
  by: Actor,
  { id, email, name, formerId }: { id: string; email: string | null; name: string; formerId: string | null },
): Promise<string | null> {
  const former = await tx.all<{ id: string; isLeaver: boolean }>(sql`
    select id, id in (select member_id from tenant.scim_leavers) as is_leaver from (${BARRED}) barred
    where id = ${formerId} or email = ${email}`);
  const removed = former.find(({ isLeaver }) => !isLeaver);
  if (removed) {
    const isTaken = await tx.maybeOne(sql`select id from tenant.scim_users where member_id = ${removed.id}`);
    return isTaken ? formerId : removed.id;
  }
  // Readmitting is a loosening, so under dual control it is left for an admin to ask for.
  if (former.length > 0 && !(await dualControlIsOn(tx))) for (const { id } of former) await readmit(tx, by, id);
  const invited = sql`select from tenant.invitations where email = ${email} and closed_at is null and expires_at > now()`;
  if (!email || (await tx.maybeOne(sql`${invited} limit 1`))) return null;
  await addPerson(tx, by, { id, email, name }, { roles: [], provisioned: "scim" });
  return id;
}

/** Ends a leaver's access, even the last admin's. Dual control never holds this. */
export async function removeLeaver(
  tx: WriteTx,
  by: Actor,
  memberId: string | null,
  email: string | null,
): Promise<void> {
  await tx.run(sql`update tenant.invitations set closed_at = ${tx.now} where email = ${email} and closed_at is null`);
  if (!memberId) return;
  await endMembership(tx, by, memberId);
  await tx.run(sql`insert into tenant.scim_leavers (member_id) values (${memberId})`);
  await removeAllPasskeys(tx, by, memberId);
  await revalidateOpenRequests(tx, by);
}

/** Gives each active SCIM user who is no member the one who has since accepted an invitation to their address. */
export async function adoptInvited(tx: WriteTx): Promise<void> {
  await tx.run(sql`
    update tenant.scim_users set member_id = found.member_id from (
      select distinct on (m.id) u.id, m.id as member_id
      from tenant.scim_users u join tenant.members m on m.email = u.email and m.removed_at is null and m.kind = 'person'
      where u.active and not exists (select from tenant.members where id = u.member_id and removed_at is null)
        and not exists (select from tenant.scim_users where member_id = m.id)) found
    where scim_users.id = found.id`);
}
