import type { SignInWay } from "#api";
import { Refusal } from "#core";
import { type Sql, sql, type Tx } from "#db";

/** Members' links to the active identity provider. Links to earlier ones are left out. */
export const LINKS: Sql = sql`tenant.outside_identities join tenant.sign_in_methods using (tenant_id, issuer)`;

export async function passwordsAreOn(tx: Tx): Promise<boolean> {
  return !(await tx.maybeOne(sql`select passwords from tenant.sign_in_methods where not passwords`));
}

/** A linked member has only the identity provider's sign-in and roles: a password would outlast their access. */
export async function isLinked(tx: Tx, memberId: string): Promise<boolean> {
  return Boolean(await tx.maybeOne(sql`select subject from ${LINKS} where member_id = ${memberId}`));
}

/**
 * A member who was ever linked may not use a password, even if that identity provider is no longer active: it may have
 * dropped them, and we no longer ask it. A reset of their sign-in lifts this.
 */
export async function mayUsePassword(tx: Tx, memberId: string): Promise<boolean> {
  const everLinked = await tx.maybeOne(sql`select issuer from tenant.outside_identities where member_id = ${memberId}`);
  return !everLinked && (await passwordsAreOn(tx));
}

/** How the member in the row `m` signs in. */
export const SIGN_IN_WAY: Sql = sql`
  case
    when m.kind = 'service' then 'client_secret'
    when exists (select from ${LINKS} where member_id = m.id) then 'identity_provider'
    when m.password_hash is null then 'none'
    when not exists (select from tenant.outside_identities where member_id = m.id)
      and not exists (select from tenant.sign_in_methods where not passwords) then 'password'
    when exists (select from tenant.sign_in_methods) then 'must_link'
    else 'none'
  end`;

export async function signInWayOf(tx: Tx, memberId: string): Promise<SignInWay> {
  return (
    await tx.one<{ way: SignInWay }>(sql`select ${SIGN_IN_WAY} as way from tenant.members m where id = ${memberId}`)
  ).way;
}

export async function forgetLinks(tx: Tx, memberId: string): Promise<void> {
  await tx.run(sql`delete from tenant.outside_identities where member_id = ${memberId}`);
}

/** Whether a member could sign in now without anyone's help. */
export async function hasWayIn(tx: Tx, memberId: string): Promise<boolean> {
  if (await isLinked(tx, memberId)) return !(await hasLapsed(tx, memberId));
  const hasPassword = await tx.maybeOne(
    sql`select id from tenant.members where id = ${memberId} and password_hash is not null`,
  );
  return Boolean(hasPassword) && mayUsePassword(tx, memberId);
}

export async function requirePasswords(tx: Tx, memberId?: string): Promise<void> {
  if (!(await passwordsAreOn(tx))) {
    throw new Refusal("conflict", "This organisation has passwords off. People sign in through its identity provider.");
  }
  if (memberId && (await isLinked(tx, memberId))) {
    throw new Refusal("conflict", "This account signs in through the organisation's identity provider.");
  }
}

/** Whether a member's access has expired. It reads the clock, so it is right even if the check job is late. */
export async function hasLapsed(tx: Tx, memberId: string): Promise<boolean> {
  const link = await tx.maybeOne<{ lapsed: boolean }>(sql`
    select access_until <= clock_timestamp() as lapsed from ${LINKS} where member_id = ${memberId}`);
  return link ? link.lapsed : !(await passwordsAreOn(tx));
}
