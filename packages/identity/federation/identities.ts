import { type Actor, IDENTITY_CHECK_SECONDS, IDENTITY_GRACE_SECONDS, memberUri, UNCHECKED_ACCESS_SECONDS } from "#core";
import { enqueue, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { LINKS } from "./methods.ts";

export const IDENTITY_CHECK_JOB = "check_outside_identity";

/** What a sign-in at the identity provider proved. */
export interface Proof {
  issuer: string;
  subject: string;
  groups: string[];
  sealedRefreshToken: string | null;
}

export interface Link extends Proof {
  memberId: string;
  accessUntil: Date;
  checkAt: Date | null;
}

const LIVE = sql`
  select issuer, subject, groups, sealed_refresh_token, member_id, access_until, check_at from ${LINKS}
  where member_id in (select id from tenant.members where removed_at is null)`;

export const allLinks = (tx: Tx): Promise<Link[]> => tx.all(sql`${LIVE} order by member_id`);

export const linkOf = (tx: Tx, memberId: string): Promise<Link | undefined> =>
  tx.maybeOne(sql`${LIVE} and member_id = ${memberId}`);

/** The member, removed or not, whose identity this is. */
export async function holderOf(tx: Tx, issuer: string, subject: string): Promise<string | undefined> {
  const held = await tx.maybeOne<{ memberId: string }>(sql`
    select member_id from tenant.outside_identities where issuer = ${issuer} and subject = ${subject}`);
  return held?.memberId;
}

export const sameGroups = (one: string[] | undefined, other: string[]): boolean =>
  JSON.stringify(one?.toSorted()) === JSON.stringify(other.toSorted());

export const secondsOn = (tx: WriteTx, seconds: number): Date => new Date(tx.now.getTime() + seconds * 1000);

export async function scheduleCheck(tx: WriteTx, memberId: string, issuer: string, accessUntil: Date): Promise<void> {
  const runAt = new Date(Math.min(secondsOn(tx, IDENTITY_CHECK_SECONDS).getTime(), accessUntil.getTime()));
  await tx.run(sql`
    update tenant.outside_identities set check_at = ${runAt} where member_id = ${memberId} and issuer = ${issuer}`);
  // A queue for each tenant, so that one slow identity provider cannot hold every worker.
  await enqueue(tx, IDENTITY_CHECK_JOB, memberId, { runAt, queue: `provider ${tx.tenantId}` });
}

/** Records that the identity provider has just confirmed a member's identity, and links the identity if it is new. */
export async function vouch(tx: WriteTx, by: Actor, memberId: string, proof: Proof): Promise<void> {
  const { issuer, subject, groups } = proof;
  const earlier = await tx.all<Link>(sql`
    delete from tenant.outside_identities where issuer = ${issuer} and (subject = ${subject} or member_id = ${memberId})
    returning subject, member_id, sealed_refresh_token`);
  const same = earlier.find((link) => link.memberId === memberId && link.subject === subject);
  const token = proof.sealedRefreshToken ?? same?.sealedRefreshToken;
  const until = secondsOn(tx, token ? IDENTITY_GRACE_SECONDS : UNCHECKED_ACCESS_SECONDS);
  await tx.run(sql`
    insert into tenant.outside_identities (issuer, subject, member_id, groups, sealed_refresh_token, access_until)
    values (${issuer}, ${subject}, ${memberId}, ${groups}, ${token}, ${until})`);
  await scheduleCheck(tx, memberId, issuer, until);
  if (!same) await append(tx, by, { type: "member.identity_linked", subject: memberUri(memberId), data: { issuer } });
}

export type Ending = "dropped" | "no_role" | "unconfirmed" | "provider_changed" | "passwords_off";

/** Ends a member's grants and browser sessions. They stay a member, and may sign in again if they still can. */
export async function endAccess(tx: WriteTx, by: Actor, memberId: string, reason: Ending): Promise<void> {
  await tx.run(sql`
    update tenant.outside_identities set sealed_refresh_token = null, access_until = ${secondsOn(tx, -1)}, check_at = null
    where member_id = ${memberId}`);
  await tx.run(
    sql`update tenant.grants set revoked_at = ${tx.now} where member_id = ${memberId} and revoked_at is null`,
  );
  await tx.run(sql`update tenant.members set sign_in_reset_at = ${tx.now} where id = ${memberId}`);
  // Clear their password too, or it would still let them link to the next identity provider.
  if (reason === "dropped" || reason === "no_role") {
    await tx.run(sql`update tenant.members set password_hash = null where id = ${memberId}`);
  }
  await append(tx, by, { type: "member.access_ended", subject: memberUri(memberId), data: { reason } });
}
