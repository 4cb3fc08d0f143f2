import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import { type Actor, INVITATION_SECONDS, isId, label, memberUri, parseInput, Refusal, type Role, sha256 } from "#core";
import { sql, type Tx } from "#db";
import { append, type Ledger, type WriteTx } from "#ledger";
import { requirePasswords } from "./federation/methods.ts";
import type { Member } from "./members.ts";
import { hashPassword, newPassword } from "./passwords.ts";

export interface Invitation {
  id: string;
  email: string;
  roles: Role[];
  expiresAt: Date;
}

const invitationUri = (id: string): string => `countersign://invitations/${id}`;

// An invitation is open only while its sender is still an admin.
const OPEN = sql`
  select id, email, roles, expires_at from tenant.invitations
  where closed_at is null and expires_at > clock_timestamp() and (invited_by is null or exists (
    select from tenant.members inviter
    where inviter.id = invited_by and inviter.removed_at is null and 'admin' = any(inviter.roles)))`;

/** Replaces any open invitation of the address. The secret is given once; only its hash is kept. */
export async function invite(
  tx: WriteTx,
  by: Actor,
  email: string,
  roles: Role[],
): Promise<Invitation & { secret: string }> {
  await requirePasswords(tx);
  if (await tx.maybeOne(sql`select id from tenant.members where email = ${email} and removed_at is null`)) {
    throw new Refusal("conflict", `${email} is already a member. Change their roles instead.`);
  }
  await tx.run(sql`update tenant.invitations set closed_at = ${tx.now} where email = ${email} and closed_at is null`);
  const id = randomUUID();
  const secret = randomBytes(32).toString("base64url");
  const expiresAt = new Date(tx.now.getTime() + INVITATION_SECONDS * 1000);
  await tx.run(sql`
    insert into tenant.invitations (id, email, roles, secret_hash, invited_by, expires_at)
    values (${id}, ${email}, ${roles}, ${sha256(secret)}, ${"memberId" in by ? by.memberId : null}, ${expiresAt})`);
  await append(tx, by, { type: "invitation.created", subject: invitationUri(id), data: { roles } });
  return { id, email, roles, expiresAt, secret };
}

export function listInvitations(tx: Tx): Promise<Invitation[]> {
  return tx.all<Invitation>(sql`${OPEN} order by email`);
}

export async function withdrawInvitation(tx: WriteTx, by: Actor, id: string): Promise<void> {
  const closed =
    isId(id) &&
    (await tx.run(sql`update tenant.invitations set closed_at = ${tx.now} where id = ${id} and closed_at is null`));
  if (!closed) throw new Refusal("not_found", "There is no such open invitation.");
  await append(tx, by, { type: "invitation.withdrawn", subject: invitationUri(id) });
}

export async function findInvitation(tx: Tx, secret: string): Promise<Invitation> {
  const invitation = await tx.maybeOne<Invitation>(sql`${OPEN} and secret_hash = ${sha256(secret)}`);
  if (!invitation) {
    throw new Refusal(
      "not_found",
      "This invitation was used, withdrawn or has expired. If you made your account with it, sign in. Otherwise ask an admin for a new one.",
    );
  }
  return invitation;
}

const NewAccount = z.object({ name: label, password: newPassword });

export async function acceptInvitation(
  ledger: Ledger,
  tenantId: string,
  secret: string,
  account: unknown,
): Promise<Member> {
  // Checked before the password is hashed too, so that a wrong guess costs only one query.
  await ledger.read(tenantId, (tx) => findInvitation(tx, secret));
  const { name, password } = parseInput(NewAccount, account);
  const passwordHash = await hashPassword(password);
  return ledger.write(tenantId, async (tx) => {
    const { id: invitation, email, roles } = await findInvitation(tx, secret);
    const id = randomUUID();
    await tx.one(sql`update tenant.invitations set closed_at = ${tx.now} where id = ${invitation} returning id`);
    await tx.run(sql`
      insert into tenant.members (id, kind, email, name, roles, password_hash, joined_at)
      values (${id}, 'person', ${email}, ${name}, ${roles}, ${passwordHash}, ${tx.now})`);
    await tx.run(
      sql`insert into directory.sign_in_hints values (${sha256(email)}, ${tenantId}) on conflict do nothing`,
    );
    await append(tx, { memberId: id }, { type: "member.joined", subject: memberUri(id), data: { roles, invitation } });
    return { id, kind: "person", email, name, roles, joinedAt: tx.now };
  });
}

/** For when dual control begins: a link made before it must not bring anyone in after it. */
export async function withdrawAllInvitations(tx: WriteTx, by: Actor): Promise<void> {
  // This includes invitations that are dormant because their sender is not an admin at the moment.
  const unclosed = await tx.all<{ id: string }>(
    sql`select id from tenant.invitations where closed_at is null and expires_at > ${tx.now}`,
  );
  for (const { id } of unclosed) await withdrawInvitation(tx, by, id);
}
