import type { IdentityProviderSettings } from "#api";
import { type Actor, type Principal, Refusal, type Role } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { withdrawAllInvitations } from "../invitations.ts";
import { activeMembers, requireMember } from "../members.ts";
import { applyRoles } from "./admission.ts";
import { isAnothersIdentity, recentTest } from "./candidates.ts";
import { allLinks, endAccess, linkOf, type Proof, vouch } from "./identities.ts";
import {
  type ActiveIdentityProvider,
  activeIdentityProvider,
  identityProviderUri,
  type SavedIdentityProvider,
} from "./identity-providers.ts";
import { LINKS } from "./methods.ts";
import { rolesFor } from "./settings.ts";

export interface RoleChange {
  id: string;
  email: string;
  from: Role[];
  to: Role[];
}

/** Prevents a lock-out: a recent test sign-in with these settings must have left this member an admin. */
export async function requirePassedTest(
  tx: Tx,
  by: Principal,
  { id, settings: { issuer } }: SavedIdentityProvider,
): Promise<Proof & { email: string | undefined }> {
  const test = await recentTest(tx, id, by.memberId);
  const received = test?.report.problem ? undefined : test?.report.received;
  if (!test || !received || (await isAnothersIdentity(tx, by.memberId, issuer, received.subject))) {
    throw new Refusal(
      "conflict",
      "Test these settings first: within the last day, your own sign-in with them must have made you an admin.",
    );
  }
  const { subject, groups, email } = received;
  return { issuer, subject, groups, email, sealedRefreshToken: test.sealedRefreshToken };
}

export async function requireActiveIdentityProvider(tx: Tx): Promise<ActiveIdentityProvider> {
  const idp = await activeIdentityProvider(tx);
  if (!idp) throw new Refusal("conflict", "No identity provider is active.");
  return idp;
}

/** Whether the tokens and groups that we hold under one configuration mean the same under the other. */
function carriesOver(from: IdentityProviderSettings | undefined, to: IdentityProviderSettings): boolean {
  const keys = ["preset", "issuer", "clientId", "groupsClaim", "hostedDomain"] as const;
  return keys.every((key) => from?.[key] === to[key]);
}

/** The members whose roles would change as soon as this identity provider is activated. */
export async function roleChanges(tx: Tx, by: Principal, idp: SavedIdentityProvider): Promise<RoleChange[]> {
  const own = { memberId: by.memberId, groups: (await requirePassedTest(tx, by, idp)).groups };
  const kept = carriesOver((await activeIdentityProvider(tx))?.settings, idp.settings) ? await allLinks(tx) : [];
  const changes: RoleChange[] = [];
  for (const { memberId, groups } of [own, ...kept.filter((link) => link.memberId !== by.memberId)]) {
    const { id, email, roles: from } = await requireMember(tx, memberId);
    const to = rolesFor(idp.settings, groups);
    if (from.join() !== to.join()) changes.push({ id, email, from, to });
  }
  return changes;
}

async function signOutLinked(tx: WriteTx, by: Actor): Promise<void> {
  for (const { memberId } of await allLinks(tx)) {
    if (!("memberId" in by && by.memberId === memberId)) await endAccess(tx, by, memberId, "provider_changed");
  }
}

/**
 * Activates an identity provider, and links the admin to their tested identity. The caller must void requests that
 * relied on lost roles.
 */
export async function activateIdentityProvider(tx: WriteTx, by: Principal, idp: SavedIdentityProvider): Promise<void> {
  const { id, settings } = idp;
  const [proof, changes] = [await requirePassedTest(tx, by, idp), await roleChanges(tx, by, idp)];
  const before = await activeIdentityProvider(tx);
  const startsAfresh = !carriesOver(before?.settings, settings);
  if (before && before.settings.issuer !== settings.issuer) await signOutLinked(tx, by);
  await tx.run(sql`
    insert into tenant.sign_in_methods (provider_id, issuer, passwords) values (${id}, ${settings.issuer}, true)
    on conflict (tenant_id) do update set provider_id = excluded.provider_id, issuer = excluded.issuer`);
  await append(tx, by, { type: "identity_provider.activated", subject: identityProviderUri(id) });
  if (startsAfresh) await signOutLinked(tx, by);
  await vouch(tx, by, by.memberId, proof);
  // The link has the test's refresh token now. An identity provider may treat reuse of a rotated token as theft.
  await tx.run(sql`update tenant.provider_tests set sealed_refresh_token = null where member_id = ${by.memberId}`);
  for (const { id: memberId, to } of changes) await applyRoles(tx, by, memberId, to);
}

/** Passwords come back on. Links are kept, for when the same issuer is activated again. */
export async function deactivateIdentityProvider(tx: WriteTx, by: Actor): Promise<void> {
  const { id } = await requireActiveIdentityProvider(tx);
  await signOutLinked(tx, by);
  await tx.run(sql`delete from tenant.sign_in_methods`);
  await append(tx, by, { type: "identity_provider.deactivated", subject: identityProviderUri(id) });
}

export async function requireSafeWithoutPasswords(tx: Tx, by: Principal): Promise<void> {
  const { subject } = await requirePassedTest(tx, by, await requireActiveIdentityProvider(tx));
  if ((await linkOf(tx, by.memberId))?.subject !== subject) {
    throw new Refusal("conflict", "Sign in through the identity provider yourself first, with the account you tested.");
  }
}

export async function setPasswords(tx: WriteTx, by: Principal, enabled: boolean): Promise<void> {
  const { id, passwords } = await requireActiveIdentityProvider(tx);
  if (passwords === enabled) return;
  if (!enabled) await requireSafeWithoutPasswords(tx, by);
  await tx.one(sql`update tenant.sign_in_methods set passwords = ${enabled} returning passwords`);
  await append(tx, by, {
    type: "identity_provider.passwords_set",
    subject: identityProviderUri(id),
    data: { enabled },
  });
  if (enabled) return;
  await withdrawAllInvitations(tx, by);
  await tx.run(sql`delete from tenant.password_resets`);
  const linked = new Set((await allLinks(tx)).map(({ memberId }) => memberId));
  for (const member of await activeMembers(tx)) {
    if (member.kind === "person" && !linked.has(member.id)) await endAccess(tx, by, member.id, "passwords_off");
  }
}

/** The other members who would need a reset or a readmission after a move to this issuer, or to none. */
export async function strandedBy(tx: Tx, by: Principal, issuer?: string): Promise<Pick<RoleChange, "id" | "email">[]> {
  // A member with a password can still use it to link to a new identity provider.
  return tx.all(sql`
    select id, email from tenant.members m
    where removed_at is null and id <> ${by.memberId} and id in (select member_id from ${LINKS})
      and (${issuer === undefined} or password_hash is null)
      and not exists (select from tenant.outside_identities o where o.member_id = m.id and o.issuer = ${issuer})
    order by email`);
}
