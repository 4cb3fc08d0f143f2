import { randomUUID } from "node:crypto";
import { type Actor, memberUri, Refusal, type Role, SYSTEM } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { addPerson, endMembership, findMember, recordRoles, requireMember } from "../members.ts";
import type { OutsidePerson } from "./claims.ts";
import { endAccess, holderOf, linkOf, type Proof, sameGroups, vouch } from "./identities.ts";
import { activeIdentityProvider } from "./identity-providers.ts";
import { IS_UNCLAIMED, provisionedAs } from "./provisioned.ts";
import { rolesFor } from "./settings.ts";

/** Runs in the transaction of a change of roles or groups. It lets packages that identity cannot import react to the change. */
export type RolesHook = (tx: WriteTx, by: Actor) => Promise<void>;

/** A person whom an identity provider has signed in, and who is not yet known as a member. */
export interface FederatedPerson {
  providerId: string;
  person: OutsidePerson;
  proof: Proof;
}

/** A refusal is returned and not thrown, so that the loss of roles which caused it commits. */
export type Admission = { memberId: string } | { linkTo: string } | { refused: string };

const NO_ROLE = "None of your groups at the identity provider has a role here. Ask an admin for access.";
const DEACTIVATED = "Your account is deactivated in your organisation's directory. Ask an admin.";
const NOT_PROVISIONED =
  "The directory set this address up for another account. If it is yours, ask an admin to have SCIM send your id at the identity provider as externalId.";
const REMOVED = "An admin or your directory removed you from this organisation. Ask an admin to readmit you.";

export const BARRED: Sql = sql`
  select id, email, name from tenant.members
  where kind = 'person' and removed_at is not null and id not in (select member_id from tenant.readmissions)`;

/** Members whom an admin removed, and who cannot come back through the identity provider until they are readmitted. */
export function barredMembers(tx: Tx): Promise<{ id: string; email: string; name: string }[]> {
  return tx.all(sql`${BARRED} order by email, id`);
}

export async function readmit(tx: WriteTx, by: Actor, memberId: string): Promise<void> {
  await tx.run(sql`insert into tenant.readmissions (member_id) values (${memberId})`);
  await append(tx, by, { type: "member.readmitted", subject: memberUri(memberId) });
}

/** Gives a linked member the roles that their groups map to. With none, their access ends. Says whether any changed. */
export async function applyRoles(tx: WriteTx, by: Actor, memberId: string, roles: Role[]): Promise<boolean> {
  const changed = await recordRoles(tx, by, await requireMember(tx, memberId), roles);
  if (roles.length === 0 && (await linkOf(tx, memberId))?.checkAt) await endAccess(tx, by, memberId, "no_role");
  return changed;
}

/**
 * Finds or creates the member for a sign-in. `provenId` is a member whose password was given too. A matching email
 * address alone never opens an account: it leads to a password prompt or a refusal.
 */
export async function admit(
  tx: WriteTx,
  arrival: FederatedPerson,
  onRoles: RolesHook,
  provenId?: string,
): Promise<Admission> {
  const { providerId, person, proof } = arrival;
  const idp = await activeIdentityProvider(tx);
  if (idp?.id !== providerId) throw new Refusal("conflict", "The sign-in settings have changed. Start again.");
  const roles = rolesFor(idp.settings, proof.groups);
  const enter = async (memberId: string): Promise<Admission> => {
    const link = await linkOf(tx, memberId);
    // If access expired before the check job noticed, end it now, so that this sign-in does not revive the old grants.
    if (link?.checkAt && link.accessUntil <= tx.now) await endAccess(tx, SYSTEM, memberId, "unconfirmed");
    await vouch(tx, { memberId }, memberId, proof);
    const hasOtherRoles = await applyRoles(tx, SYSTEM, memberId, roles);
    if (hasOtherRoles || !sameGroups(link?.groups, proof.groups)) await onRoles(tx, SYSTEM);
    return roles.length > 0 ? { memberId } : { refused: NO_ROLE };
  };

  const holder = await holderOf(tx, proof.issuer, proof.subject);
  if (holder && (await findMember(tx, holder))) return enter(holder);
  if (roles.length === 0) return { refused: NO_ROLE };
  const { email } = person;
  if (!email) return { refused: "The identity provider gave no email address for you. Tell an admin." };

  const namesake = await tx.maybeOne<{ id: string; hasPassword: boolean; isUnclaimed: boolean }>(sql`
    select id, password_hash is not null as has_password, ${IS_UNCLAIMED} as is_unclaimed from tenant.members m
    where email = ${email} and removed_at is null`);
  const taken = {
    refused: `${email} belongs to a member who signs in another way. If that is you, ask an admin to remove and readmit you.`,
  };
  if (namesake && !namesake.isUnclaimed) {
    if (!namesake.hasPassword || (await linkOf(tx, namesake.id))) return taken;
    return namesake.id === provenId ? enter(namesake.id) : { linkTo: email };
  }
  const user = await provisionedAs(tx, idp.settings, person);
  if (user && !user.active) return { refused: DEACTIVATED };
  if (await tx.maybeOne(sql`${BARRED} and (id = ${holder} or email = ${email}) limit 1`)) return { refused: REMOVED };
  if (person.emailUnverified) return { refused: `Verify ${email} at the identity provider, then sign in again.` };
  if (namesake) return namesake.id === user?.memberId ? enter(namesake.id) : { refused: NOT_PROVISIONED };
  if (user?.memberId && !user.isUnclaimed) return taken;

  const id = randomUUID();
  await addPerson(tx, { memberId: id }, { id, email, name: person.name ?? email }, { roles, provider: providerId });
  if (user) await tx.run(sql`update tenant.scim_users set member_id = ${id} where id = ${user.id}`);
  // SCIM gave another address. Reviewers may have approved teams for that one, so its unused account is not handed over.
  if (user?.memberId) {
    await endMembership(tx, SYSTEM, user.memberId);
    await readmit(tx, SYSTEM, user.memberId);
  }
  return enter(id);
}
