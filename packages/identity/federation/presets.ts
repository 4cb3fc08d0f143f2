import type { PresetName } from "#api";

export interface Preset {
  label: string;
  /** Beyond `openid email profile`. Each is asked for only if the identity provider lists it. */
  scopes: string[];
  groupsClaim: string;
  /** Where to look for the groups when the ID token has none. */
  fallback?: "userinfo" | "accessToken";
  /** It gives a refresh token only after `prompt=consent`. */
  needsConsent?: boolean;
  /** It leaves the claim out for a person with no groups. From the others, a missing claim is a fault. */
  omitsEmptyGroups?: boolean;
  /** It can be made to ask for credentials again. */
  reauthenticates: boolean;
}

const OFFLINE = "offline_access";

export const PRESETS: Record<PresetName, Preset> = {
  entra: {
    label: "Microsoft Entra ID",
    scopes: [OFFLINE],
    groupsClaim: "groups",
    omitsEmptyGroups: true,
    reauthenticates: true,
  },
  okta: {
    label: "Okta",
    omitsEmptyGroups: true,
    scopes: [OFFLINE, "groups"],
    groupsClaim: "groups",
    fallback: "userinfo",
    reauthenticates: true,
  },
  auth0: { label: "Auth0", scopes: [OFFLINE], groupsClaim: "https://countersign/groups", reauthenticates: true },
  keycloak: {
    label: "Keycloak",
    scopes: [OFFLINE],
    groupsClaim: "realm_access.roles",
    fallback: "accessToken",
    reauthenticates: true,
  },
  // Google's tokens hold no groups, so roles go by verified address within the hosted domain.
  google: { label: "Google", scopes: [], groupsClaim: "email", needsConsent: true, reauthenticates: false },
  generic: {
    label: "single sign-on",
    scopes: [OFFLINE, "groups"],
    groupsClaim: "groups",
    fallback: "userinfo",
    needsConsent: true,
    reauthenticates: true,
  },
};
