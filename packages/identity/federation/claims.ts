import { decodeJwt } from "jose";
import { z } from "zod";
import { emailAddress, entraDirectory, type IdentityProviderSettings } from "#api";
import { FRESH_SIGN_IN_SECONDS, IDENTITY_CLOCK_SKEW_SECONDS, label, prose, Refusal } from "#core";
import type { Connection, FederatedTokens } from "./connection.ts";
import { PRESETS } from "./presets.ts";

type Claims = Record<string, unknown>;

/** A person as the identity provider describes them. Only `subject` identifies them. */
export interface OutsidePerson {
  subject: string;
  email: string | undefined;
  emailUnverified: boolean;
  /** In lower case. At Entra, the user principal name. */
  userName?: string | undefined;
  name: string | undefined;
  groups: string[];
  /** In seconds, by the identity provider's clock. */
  authTime: number | undefined;
}

const Identifier = prose(255).min(1);
const Groups = z.union([z.array(prose(1_000)), prose(1_000).transform((group) => [group])]);

const refusal = (message: string): Refusal => new Refusal("policy_denied", message);

function subjectOf({ preset, issuer, hostedDomain }: IdentityProviderSettings, claims: Claims): string {
  // The `hd` parameter only shapes Google's page. The claim is what counts.
  if (hostedDomain && (claims.hd !== hostedDomain || claims.email_verified !== true)) {
    throw refusal(`Sign in with a verified account of ${hostedDomain}.`);
  }
  if (preset === "entra" && claims.tid !== entraDirectory(issuer)) {
    throw refusal("This account belongs to another Entra directory.");
  }
  // Entra's `sub` differs for each app registration, and `oid` does not.
  const id = Identifier.safeParse(preset === "entra" ? claims.oid : claims.sub).data;
  if (!id) throw refusal("The identity provider gave no usable id for this account.");
  return preset === "entra" ? `${claims.tid}/${id}` : id;
}

/** The whole name is tried before a dotted path, because Auth0's claim names are URLs with dots in them. */
function claimAt(claims: Claims, name: string): unknown {
  return claims[name] ?? name.split(".").reduce<unknown>((value, key) => (value as Claims | undefined)?.[key], claims);
}

/**
 * Reads an access token without verifying it, which is safe only because it came with a verified ID token. Keycloak may
 * omit `aud`, so `azp` is checked.
 */
function accessTokenClaims({ issuer, clientId }: IdentityProviderSettings, token: string, sub: string): Claims {
  try {
    const claims = decodeJwt(token);
    return claims.iss === issuer && claims.azp === clientId && (claims.sub ?? sub) === sub ? claims : {};
  } catch {
    return {};
  }
}

async function allClaims(connection: Connection, tokens: FederatedTokens, sub: string): Promise<Claims> {
  const { settings } = connection;
  const { fallback } = PRESETS[settings.preset];
  const claims: Claims = { ...tokens.claims() };
  if (!fallback || (claimAt(claims, settings.groupsClaim) !== undefined && claims.email)) return claims;
  const more =
    fallback === "userinfo"
      ? await connection.userInfo(tokens.access_token, sub)
      : accessTokenClaims(settings, tokens.access_token, sub);
  return { ...more, ...claims };
}

function groupsIn({ groupsClaim, mappings }: IdentityProviderSettings, claims: Claims): string[] | undefined {
  if (mappings.length === 0) return Groups.safeParse(claimAt(claims, groupsClaim)).data ?? [];
  const value = claimAt(claims, groupsClaim) ?? undefined;
  if (value !== undefined) {
    const groups = Groups.safeParse(value).data;
    if (!groups) throw refusal(`The identity provider's claim "${groupsClaim}" is not a list of names.`);
    return groups;
  }
  if ((claims._claim_names as Claims | undefined)?.[groupsClaim] || (groupsClaim === "groups" && claims.hasgroups)) {
    throw refusal(
      "This account is in too many groups for the identity provider to list, so its roles are unknown. " +
        "Ask an admin to send only the groups assigned to the application, or to map app roles.",
    );
  }
  return undefined;
}

export const listsGroups = ({ groupsClaim }: IdentityProviderSettings, claims: Claims): boolean =>
  Groups.safeParse(claimAt(claims, groupsClaim) ?? null).success;

export async function readPerson(connection: Connection, tokens: FederatedTokens): Promise<OutsidePerson> {
  const { settings } = connection;
  const idToken = tokens.claims();
  if (!idToken) throw refusal("The identity provider gave no ID token.");
  return personIn(settings, idToken, await allClaims(connection, tokens, idToken.sub));
}

/** `signed` is what the identity provider signed, and `claims` that with whatever else it told us. */
export function personIn(settings: IdentityProviderSettings, signed: Claims, claims: Claims): OutsidePerson {
  const subject = subjectOf(settings, signed);
  const address = claims.email ?? (settings.preset === "entra" ? claims.preferred_username : undefined);
  return {
    subject,
    email: emailAddress.safeParse(address).data,
    emailUnverified: claims.email_verified === false,
    userName: Identifier.safeParse(claims.preferred_username).data?.toLowerCase(),
    name: label.safeParse(claims.name).data,
    groups: groupsIn(settings, claims) ?? [],
    authTime: signed.auth_time as number | undefined,
  };
}

/** A known person's groups after a refresh, which need not bring an ID token. Undefined if they cannot be read. */
export async function readGroups(
  connection: Connection,
  tokens: FederatedTokens,
  subject: string,
): Promise<string[] | undefined> {
  const { settings } = connection;
  const idToken = tokens.claims();
  if (idToken && subjectOf(settings, idToken) !== subject) return undefined;
  const groups = groupsIn(settings, await allClaims(connection, tokens, idToken?.sub ?? subject));
  return groups ?? (idToken && PRESETS[settings.preset].omitsEmptyGroups ? [] : undefined);
}

/** Why a sign-in that we asked for at `askedAt`, in seconds, is not fresh enough for a decision, if it is not. */
export function staleness(
  { preset }: IdentityProviderSettings,
  { authTime }: OutsidePerson,
  askedAt: number,
): string | undefined {
  if (authTime === undefined) {
    return "The identity provider did not say when you signed in (auth_time), and a decision needs that. Tell an admin.";
  }
  const now = Date.now() / 1000;
  const recent = now - FRESH_SIGN_IN_SECONDS;
  const earliest = PRESETS[preset].reauthenticates ? Math.max(askedAt - IDENTITY_CLOCK_SKEW_SECONDS, recent) : recent;
  if (authTime >= earliest && authTime <= now + IDENTITY_CLOCK_SKEW_SECONDS) return undefined;
  return "A decision needs a fresh sign-in, and yours at the identity provider is not. Sign out there, then try again.";
}
