import { randomBytes } from "node:crypto";
import { z } from "zod";
import { emailAddress } from "#api";
import {
  type Actor,
  ADMIN_RESET_SECONDS,
  MAILED_RESET_SECONDS,
  MAX_RESET_MAILS_PER_ACCOUNT,
  MAX_RESET_MAILS_PER_ADDRESS,
  memberUri,
  parseInput,
  Refusal,
  SYSTEM,
  sha256,
} from "#core";
import { enqueue, sql, type Tx } from "#db";
import { append, type Ledger, type WriteTx } from "#ledger";
import {
  forgetLinks,
  isLinked,
  mayUsePassword,
  passwordsAreOn,
  requirePasswords,
  signInWayOf,
} from "./federation/methods.ts";
import { IS_UNCLAIMED } from "./federation/provisioned.ts";
import { resetUrl } from "./links.ts";
import { type Member, requireMember } from "./members.ts";
import { hashPassword, newPassword } from "./passwords.ts";
import { tenantsKnowing } from "./sign-in.ts";
import type { IdentityStore } from "./store.ts";
import { isSuspended } from "./suspension.ts";
import { countAttempt } from "./throttle.ts";

export const RESET_MAIL_JOB = "mail_password_reset";

export interface ResetLink {
  secret: string;
  expiresAt: Date;
}

async function issue(tx: WriteTx, by: Actor, memberId: string, seconds: number): Promise<ResetLink> {
  const link = {
    secret: randomBytes(32).toString("base64url"),
    expiresAt: new Date(tx.now.getTime() + seconds * 1000),
  };
  await tx.run(sql`delete from tenant.password_resets where expires_at < ${tx.now}`);
  await tx.run(sql`
    insert into tenant.password_resets (secret_hash, member_id, started_by, expires_at)
    values (${sha256(link.secret)}, ${memberId}, ${"memberId" in by ? by.memberId : null}, ${link.expiresAt})`);
  return link;
}

/** Sets the password, and ends every session, grant and reset link that came from the old one. */
async function replacePassword(tx: WriteTx, memberId: string, passwordHash: string | null): Promise<void> {
  await tx.one(sql`
    update tenant.members set password_hash = ${passwordHash}, sign_in_reset_at = ${tx.now} where id = ${memberId} returning id`);
  await tx.run(
    sql`update tenant.grants set revoked_at = ${tx.now} where member_id = ${memberId} and revoked_at is null`,
  );
  await tx.run(sql`delete from tenant.password_resets where member_id = ${memberId}`);
}

export async function requireResettable(tx: Tx, memberId: string): Promise<Member> {
  const member = await requireMember(tx, memberId);
  if (member.kind !== "person") throw new Refusal("conflict", "A service account has no password.");
  if (!(await isLinked(tx, memberId))) await requirePasswords(tx);
  return member;
}

/**
 * An admin's or operator's reset: the password stops working now, and the link sets a new one. A linked member gets no
 * link, and comes back through the identity provider.
 */
export async function resetSignIn(tx: WriteTx, by: Actor, memberId: string): Promise<ResetLink | undefined> {
  await requireResettable(tx, memberId);
  const linked = await isLinked(tx, memberId);
  if (!linked) await forgetLinks(tx, memberId);
  await replacePassword(tx, memberId, null);
  await append(tx, by, { type: "member.sign_in_reset", subject: memberUri(memberId) });
  return linked ? undefined : issue(tx, by, memberId, ADMIN_RESET_SECONDS);
}

/** Gives a reset link to an admin who turns the identity provider off and has no password. */
export async function issueFirstPassword(tx: WriteTx, by: { memberId: string }): Promise<ResetLink | undefined> {
  await forgetLinks(tx, by.memberId);
  const lacks = await tx.maybeOne(
    sql`select id from tenant.members where id = ${by.memberId} and password_hash is null`,
  );
  return lacks ? issue(tx, by, by.memberId, ADMIN_RESET_SECONDS) : undefined;
}

/** For when dual control begins: an admin must not keep a reset link with which to sign in as someone else. */
export async function cancelAdminResets(tx: WriteTx): Promise<void> {
  await tx.run(sql`delete from tenant.password_resets where started_by is not null`);
}

/** Queues a mail to each account of the address. It answers alike whether or not there is one. */
export async function requestResetMail({ db }: IdentityStore, typed: string, address: string): Promise<void> {
  const email = parseInput(emailAddress, typed);
  await countAttempt(db.directory, `reset from ${address}`, MAX_RESET_MAILS_PER_ADDRESS, "requests");
  await countAttempt(db.directory, `reset of ${email}`, MAX_RESET_MAILS_PER_ACCOUNT, "requests for this address");
  for (const { id: tenantId } of await tenantsKnowing(db.directory, email)) {
    await db.withTenant(tenantId, "write", async (tx) => {
      const member = await tx.maybeOne<{ id: string }>(sql`
        select id from tenant.members where email = ${email} and kind = 'person' and removed_at is null`);
      if (!member || (await isSuspended(tx, tenantId))) return;
      await enqueue(tx, RESET_MAIL_JOB, member.id, { queue: `mail ${tenantId}` });
    });
  }
}

/** Why a member cannot set a password by mail, and how they get in instead. */
async function otherWayIn(tx: Tx, memberId: string): Promise<string> {
  const way = await signInWayOf(tx, memberId);
  if (way === "identity_provider") {
    return "You sign in through your organisation's identity provider, so there is no password to set here.";
  }
  if (await passwordsAreOn(tx)) {
    return "Your account used an identity provider that is no longer in use. Ask an admin to reset your sign-in.";
  }
  return "Your organisation has passwords off. Sign in through its identity provider. If that asks for a password that you have forgotten, ask an admin to remove and readmit you.";
}

/** Makes the mail that a member asked for. Nothing else changes until its link is used, so a stranger's request does no harm. */
export async function writeResetMail(
  tx: WriteTx,
  origin: string,
  tenantSlug: string,
  memberId: string,
): Promise<string> {
  const unasked = "If you did not ask for it, do nothing.";
  // SCIM can add any address, so holding one must not be enough to get in.
  const hasNoRole = await tx.maybeOne(
    sql`select from tenant.members m where id = ${memberId} and roles = '{}' and ${IS_UNCLAIMED}`,
  );
  if (hasNoRole) {
    return `You asked for a new password. Your account has no role yet. Sign in through your organisation's identity provider, or ask an admin for a role.\n\n${origin}/t/${tenantSlug}\n\n${unasked}`;
  }
  if (!(await mayUsePassword(tx, memberId))) {
    return `You asked for a new password. ${await otherWayIn(tx, memberId)}\n\n${origin}/t/${tenantSlug}\n\n${unasked}`;
  }
  await append(tx, SYSTEM, { type: "member.reset_mailed", subject: memberUri(memberId) });
  const { secret } = await issue(tx, SYSTEM, memberId, MAILED_RESET_SECONDS);
  return `This link sets a new password. It works once, for an hour.\n\n${resetUrl(origin, tenantSlug, secret)}\n\n${unasked}`;
}

/** A link that an admin made works only while they are still an admin. */
export async function findReset(
  tx: Tx,
  secret: string,
): Promise<Pick<Member, "id" | "email"> & { startedBy: string | null }> {
  const reset = await tx.maybeOne<Pick<Member, "id" | "email"> & { startedBy: string | null }>(sql`
    select m.id, m.email, started_by from tenant.password_resets join tenant.members m on m.id = member_id
    where secret_hash = ${sha256(secret)} and expires_at > clock_timestamp() and m.removed_at is null
      and (started_by is null or exists (
        select from tenant.members a where a.id = started_by and a.removed_at is null and 'admin' = any(a.roles)))`);
  if (!reset)
    throw new Refusal(
      "not_found",
      "This link was used or has expired. If you set your password with it, sign in. Otherwise ask for a new one.",
    );
  await requirePasswords(tx, reset.id);
  return reset;
}

export async function completeReset(ledger: Ledger, tenantId: string, secret: string, form: unknown): Promise<void> {
  const passwordHash = await hashPassword(parseInput(z.object({ password: newPassword }), form).password);
  await ledger.write(tenantId, async (tx) => {
    const { id, startedBy } = await findReset(tx, secret);
    await replacePassword(tx, id, passwordHash);
    await append(tx, { memberId: id }, { type: "member.password_set", subject: memberUri(id), data: { startedBy } });
  });
}

/** In whole seconds, as sessions count them; 0 if never. */
export async function signInResetAt(tx: Tx, memberId: string): Promise<number> {
  const { at } = await tx.one<{ at: Date | null }>(
    sql`select sign_in_reset_at as at from tenant.members where id = ${memberId}`,
  );
  return Math.floor((at?.getTime() ?? 0) / 1000);
}
