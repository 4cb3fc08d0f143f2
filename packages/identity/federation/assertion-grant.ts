// MCP's enterprise-managed authorization: an Identity Assertion JWT Authorization Grant (ID-JAG) signs a person in.
import { z } from "zod";
import { IDENTITY_CLOCK_SKEW_SECONDS, MAX_ASSERTION_SECONDS, prose, Refusal, sha256 } from "#core";
import { sql } from "#db";
import type { WriteTx } from "#ledger";
import { findMember } from "../members.ts";
import { admit } from "./admission.ts";
import { listsGroups, type OutsidePerson, personIn } from "./claims.ts";
import { holderOf, linkOf } from "./identities.ts";
import { activeIdentityProvider, type SavedIdentityProvider } from "./identity-providers.ts";
import { hasLapsed } from "./methods.ts";
import type { RelyingParty } from "./relying-party.ts";
import { rolesFor } from "./settings.ts";

const oneOrMore = z.union([z.array(z.string()), z.string().transform((one) => [one])]);

export const AssertionClaims = z.looseObject({
  iss: z.string(),
  sub: z.string(),
  aud: oneOrMore,
  client_id: z.string(),
  jti: prose(255).min(1),
  iat: z.number(),
  exp: z.number(),
  resource: oneOrMore.default([]),
  scope: z.string().optional(),
});
export type AssertionClaims = z.infer<typeof AssertionClaims>;

export interface Asserted {
  idp: SavedIdentityProvider;
  person: OutsidePerson;
  listsGroups: boolean;
}

const refusal = (message: string): Refusal => new Refusal("unauthenticated", message);
const bare = (url: string): string => url.replace(/\/$/, "");

/** Checks an assertion, whose unverified claims are given, against the tenant's active identity provider, and spends it. */
export async function spendAssertion(
  party: RelyingParty,
  expected: { tenantId: string; origin: string; clientId: string },
  assertion: string,
  claims: AssertionClaims,
): Promise<Asserted> {
  const { iss, aud, jti, iat, exp } = claims;
  if (aud.length !== 1 || bare(aud[0] as string) !== expected.origin)
    throw refusal(`The assertion's aud must be ${expected.origin} alone.`);
  if (claims.client_id !== expected.clientId) throw refusal("The assertion was issued to another client.");
  if (exp - iat > MAX_ASSERTION_SECONDS) throw refusal(`An assertion may last ${MAX_ASSERTION_SECONDS} s at most.`);
  const idp = await party.store.ledger.read(expected.tenantId, activeIdentityProvider);
  if (!idp || bare(iss) !== bare(idp.settings.issuer))
    throw refusal("The assertion is not from the organisation's active identity provider.");
  await (await party.discover(idp.settings)).verify(assertion, "oauth-id-jag+jwt", MAX_ASSERTION_SECONDS);
  const isFirstUse = await party.store.db.directory.run(sql`
    insert into directory.oauth_artefacts (kind, id_hash, sealed, expires_at)
    values ('IdentityAssertion', ${sha256(`${iss} ${jti}`)}, ${await party.keyring.seal({})},
      to_timestamp(${exp + 2 * IDENTITY_CLOCK_SKEW_SECONDS}))
    on conflict do nothing`);
  if (!isFirstUse) throw refusal("The assertion has been used. Ask the identity provider for a new one.");
  return { idp, person: personIn(idp.settings, claims, claims), listsGroups: listsGroups(idp.settings, claims) };
}

/** Whether taking a person to be in no group could cost them a role, or keep them out of a team that a policy denies. */
async function groupsMatter(tx: WriteTx, memberId: string | undefined): Promise<boolean> {
  if (memberId && (await linkOf(tx, memberId))?.groups.length) return true;
  return Boolean(await tx.maybeOne(sql`select name from tenant.groups where source = 'identity_provider' limit 1`));
}

/**
 * The member whom an assertion names. An assertion need not list groups, so a member whose access is still confirmed
 * keeps their roles and teams. For anyone else it counts as a sign-in, if it gives them a role.
 */
export async function admitAsserted(
  tx: WriteTx,
  { onRoles }: RelyingParty,
  { idp: { id: providerId, settings }, person, listsGroups }: Asserted,
): Promise<{ memberId: string } | { refused: string }> {
  if ((await activeIdentityProvider(tx))?.id !== providerId) return { refused: "The sign-in settings have changed." };
  const { subject, groups } = person;
  const holder = await holderOf(tx, settings.issuer, subject);
  if (holder && (await findMember(tx, holder)) && !(await hasLapsed(tx, holder))) return { memberId: holder };
  const inBrowser = { refused: "This person has no access now. They must sign in to Countersign in a browser first." };
  if (rolesFor(settings, groups).length === 0) return inBrowser;
  if (!listsGroups && (await groupsMatter(tx, holder))) return inBrowser;
  const proof = { issuer: settings.issuer, subject, groups, sealedRefreshToken: null };
  const admission = await admit(tx, { providerId, person, proof }, onRoles);
  return "linkTo" in admission ? inBrowser : admission;
}
