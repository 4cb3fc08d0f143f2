import { entraDirectory, type IdentityProviderSettings } from "#api";
import { isId } from "#core";
import { type Sql, sql, type Tx } from "#db";
import type { OutsidePerson } from "./claims.ts";

/** The member `m` was made by SCIM, and nobody has yet been able to act as them. */
export const IS_UNCLAIMED: Sql = sql`(
  m.password_hash is null and exists (select from tenant.scim_users where member_id = m.id)
  and not exists (select from tenant.outside_identities where member_id = m.id)
  and not exists (select from tenant.grants where member_id = m.id))`;

export interface Provisioned {
  id: string;
  active: boolean;
  /** Null if they are no member now. */
  memberId: string | null;
  isUnclaimed: boolean;
}

/** The subject that a SCIM `externalId` stands for. Entra sends a mail nickname there unless it is told otherwise. */
export function subjectFor({ preset, issuer }: IdentityProviderSettings, externalId: string | null): string | null {
  if (preset !== "entra" || externalId === null) return externalId;
  return isId(externalId.toLowerCase()) ? `${entraDirectory(issuer)}/${externalId.toLowerCase()}` : null;
}

/**
 * The SCIM user who has just signed in for the first time. One whose `externalId` names a subject is that subject and
 * nobody else. Any other is known by their user principal name at Entra, and elsewhere by their address.
 */
export async function provisionedAs(
  tx: Tx,
  settings: IdentityProviderSettings,
  { subject, email, userName }: OutsidePerson,
): Promise<Provisioned | undefined> {
  const isEntra = settings.preset === "entra";
  const id = isEntra ? subject.slice(subject.indexOf("/") + 1) : subject;
  const users = await tx.all<Provisioned & { externalId: string | null }>(sql`
    select u.id, active, external_id, m.id as member_id, m.id is not null and ${IS_UNCLAIMED} as is_unclaimed
    from tenant.scim_users u left join tenant.members m on m.id = u.member_id and m.removed_at is null
    where external_id in (${id}, ${id.toUpperCase()}) or ${isEntra ? sql`user_name = ${userName}` : sql`u.email = ${email}`}
    order by active desc, u.created_at desc`);
  const withSubject = (wanted: string | null): Provisioned | undefined =>
    users.find(({ externalId }) => subjectFor(settings, externalId) === wanted);
  return withSubject(subject) ?? withSubject(null);
}
