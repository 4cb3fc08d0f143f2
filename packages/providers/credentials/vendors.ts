import type { OAuthCredential } from "#api";

/** Where an authorization server departs from the standards, in ways that its metadata does not show. */
export interface Vendor {
  /** It gives a refresh token only for these parameters of the authorization request. */
  offlineParameters?: Record<string, string>;
  /** It gives one only for `offline_access`, on a refresh too. `prompt=consent` would undo an admin's consent. */
  needsOfflineAccess?: true;
  /** It refuses RFC 8707's `resource`, and takes the audience from the scope. */
  refusesResource?: true;
}

const GOOGLE: Vendor = { offlineParameters: { access_type: "offline", prompt: "consent" } };
const ENTRA: Vendor = { needsOfflineAccess: true, refusesResource: true };

const ENTRA_HOSTS = /^login\.(microsoftonline\.(com|us)|partner\.microsoftonline\.cn|windows\.net)$|\.ciamlogin\.com$/;

export function vendorOf(credential: OAuthCredential): Vendor | undefined {
  const { hostname, pathname } = new URL(
    credential.type === "oauth" ? credential.authorizationUrl : credential.tokenUrl,
  );
  if (hostname === "accounts.google.com") return GOOGLE;
  // Entra's first version is the opposite: it needs `resource`, and ignores the scope.
  return ENTRA_HOSTS.test(hostname) && pathname.includes("/v2.0/") ? ENTRA : undefined;
}
