import type { IdentityProviderSettings, NewIdentityProvider } from "#api";
import { ROLES, type Role } from "#core";
import { PRESETS } from "./presets.ts";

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
