import { type MemberCredential, NO_RESOURCE, type OAuthCredential } from "#api";
import { usableScope } from "./challenge.ts";
import type { Discovered } from "./discovery.ts";
import { sdk } from "./oauth-sdk.ts";
import { offlineScopeOf } from "./registration.ts";
import { vendorOf } from "./vendors.ts";

/** What one authorization asks for. They stay with its tokens, for each refresh. */
export interface Terms {
  scope?: string | undefined;
  /** RFC 8707, which MCP requires and other services may refuse. */
  resource: string;
  /** It was asked for because the service found the grant before it too narrow. */
  isStepUp?: boolean | undefined;
}

/** Who must answer an authorization request (RFC 9207). */
export interface ExpectedIssuer {
  issuer?: string | undefined;
  promisesIss?: boolean | undefined;
}

/** What a member's last grant asked for, and what the service has demanded since. An empty demand names no scope. */
export interface Earlier {
  scope?: string | undefined;
  demanded?: string | undefined;
}

/** `named` is the resource that an MCP server's metadata names, or else the server's URL. */
export const resourceOf = (credential: OAuthCredential, named: string | undefined): string =>
  credential.resource ?? ((!vendorOf(credential)?.refusesResource && named) || NO_RESOURCE);

/** Release 0.1.0 registered a client for exactly the scopes that the server listed, and may be held to them. */
const isHeldToScope = ({ discovered, issuer, scope }: MemberCredential, found: Discovered): boolean =>
  !discovered && issuer !== undefined && scope === found.supported;

/** MCP, Scope Selection Strategy and Step-Up Authorization Flow. An admin's scope comes before the server's. */
export async function termsFor(
  credential: MemberCredential,
  serverUrl: string | undefined,
  found: Discovered | undefined,
  { scope: before, demanded }: Earlier,
): Promise<Terms> {
  const { computeScopeUnion } = await sdk();
  const first = credential.scope ?? found?.challenged ?? found?.supported;
  const needed = usableScope(computeScopeUnion(first, before, demanded === "" ? found?.supported : demanded)) ?? first;
  const offline = vendorOf(credential)?.needsOfflineAccess
    ? "offline_access"
    : found && !isHeldToScope(credential, found)
      ? offlineScopeOf(found.metadata)
      : undefined;
  return {
    // On its own, `offline_access` would take the place of the server's default scope.
    scope: needed && computeScopeUnion(needed, offline),
    resource: resourceOf(credential, found?.resource ?? serverUrl),
    isStepUp: demanded !== undefined,
  };
}
