import { z } from "zod";
import { label, MAX_ROLE_MAPPINGS, MAX_URL_CHARS, prose, ROLES, type Role } from "#core";
import { isLoopback } from "../audiences.ts";
import { PRESET_NAMES, PRESETS } from "./presets.ts";

function isIssuer(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.href !== url.origin + url.pathname || url.pathname.includes("/.well-known/")) return false;
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url.hostname));
}

/** The directory that a v2.0 issuer names. `common`, `organizations` and v1.0 issuers give none. */
export function entraDirectory(issuer: string): string | undefined {
  return /\/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\/v2\.0\/?$/.exec(issuer)?.[1];
}

const Roles = z.array(z.enum(ROLES)).overwrite((roles) => ROLES.filter((role) => roles.includes(role)));

/** All of a configuration but its secret. */
export const IdentityProviderSettings = z.strictObject({
  preset: z.enum(PRESET_NAMES),
  issuer: prose(MAX_URL_CHARS)
    .trim()
    .refine(isIssuer, "must be the provider's https issuer, with no query and no /.well-known/ part"),
  clientId: label,
  groupsClaim: label.describe("A claim's name, or a path with dots."),
  mappings: z.array(z.strictObject({ group: label, roles: Roles.min(1) })).max(MAX_ROLE_MAPPINGS),
  defaultRoles: Roles.default([]).describe("Given to everyone whom the provider signs in."),
  audience: label.optional().describe("Auth0's API identifier."),
  hostedDomain: label.toLowerCase().optional().describe("The Google Workspace domain."),
});
export type IdentityProviderSettings = z.infer<typeof IdentityProviderSettings>;

export const NewIdentityProvider = IdentityProviderSettings.extend({
  groupsClaim: label.optional().describe("A claim's name, or a path with dots. Default: the preset's."),
  clientSecret: prose(MAX_URL_CHARS).min(1).optional().describe("Omit to keep the one saved for this client."),
})
  .refine(({ preset, issuer }) => preset !== "entra" || entraDirectory(issuer), {
    path: ["issuer"],
    error: "must be your directory's v2.0 issuer, https://login.microsoftonline.com/DIRECTORY-ID/v2.0",
  })
  .refine(({ preset, hostedDomain }) => preset !== "google" || hostedDomain, {
    path: ["hostedDomain"],
    error: "is required, or any Google account could sign in",
  });
export type NewIdentityProvider = z.infer<typeof NewIdentityProvider>;

export function settingsOf({
  clientSecret: _secret,
  groupsClaim,
  ...rest
}: NewIdentityProvider): IdentityProviderSettings {
  return { ...rest, groupsClaim: groupsClaim ?? PRESETS[rest.preset].groupsClaim };
}

export function rolesFor({ mappings, defaultRoles }: IdentityProviderSettings, groups: string[]): Role[] {
  const given = [...defaultRoles, ...mappings.flatMap(({ group, roles }) => (groups.includes(group) ? roles : []))];
  return ROLES.filter((role) => given.includes(role));
}
