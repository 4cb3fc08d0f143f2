import type { AuthorizationServerMetadata } from "@modelcontextprotocol/client";
import { NO_RESOURCE } from "#api";
import { type Outbound, OutboundError } from "#outbound";
import { askForChallenge, usableScope } from "./challenge.ts";
import { sdk, through } from "./oauth-sdk.ts";

/** A server's OAuth cannot be used. The message says why, in our own words. */
export class DiscoveryFailed extends Error {}

export const GIVE_URLS = "Give the authorization URL, the token URL and the client ID.";

/** How to get a token for a service. */
export interface Discovered {
  metadata: AuthorizationServerMetadata;
  /** The server's own metadata named this authorization server. Otherwise it was found at the server's origin. */
  isNamed?: boolean;
  resource?: string | undefined;
  /** The scope of the server's challenge. */
  challenged?: string | undefined;
  /** Every scope that the server's metadata lists. */
  supported?: string | undefined;
}

/** Finds an MCP server's authorization server. Of several, it keeps to the one in `held`. */
export async function discover(
  outbound: Outbound,
  url: string,
  held: { issuer?: string | undefined; resource?: string | undefined },
): Promise<Discovered> {
  const library = await sdk();
  const fetchFn = through(outbound);
  const fail = (error: unknown): never => {
    if (error instanceof OutboundError)
      throw new DiscoveryFailed(`The server's sign-in was not found. ${error.message}`);
    const problem =
      error instanceof library.IssuerMismatchError
        ? "The authorization server's metadata is that of another issuer."
        : "The server names no authorization server whose metadata can be read.";
    throw new DiscoveryFailed(`${problem} ${GIVE_URLS}`);
  };
  const { resourceMetadataUrl, scope: challenged } = await askForChallenge(outbound, url).catch(fail);
  const found = await library.discoverOAuthServerInfo(url, { resourceMetadataUrl, fetchFn }).catch(fail);
  const { resource, authorization_servers: servers = [], scopes_supported } = found.resourceMetadata ?? {};
  // RFC 9728 §3.3: otherwise a server could have us fetch it a token that is good at another.
  const isChosen = held.resource === NO_RESOURCE || held.resource === resource;
  if (resource && !isChosen && !library.checkResourceAllowed({ requestedResource: url, configuredResource: resource }))
    throw new DiscoveryFailed(
      "The server's metadata is that of another resource. Correct the URL, or give the resource.",
    );
  const kept = servers.slice(1).find((server) => server.replace(/\/$/, "") === held.issuer?.replace(/\/$/, ""));
  const metadata = kept
    ? await library.discoverAuthorizationServerMetadata(kept, { fetchFn }).catch(fail)
    : found.authorizationServerMetadata;
  return {
    metadata: metadata ?? fail(undefined),
    isNamed: servers.length > 0,
    resource,
    challenged,
    supported: usableScope(scopes_supported?.join(" ")),
  };
}

/** MCP, Authorization Code Protection: a client must refuse a server that does not declare PKCE. */
export function requirePkce({ code_challenge_methods_supported: methods }: AuthorizationServerMetadata): void {
  if (!methods?.includes("S256"))
    throw new DiscoveryFailed(`The authorization server does not declare PKCE with S256. ${GIVE_URLS}`);
}

/** For a service that is no MCP server, only its authorization server can have metadata. */
export async function discoverIssuer(outbound: Outbound, issuer: string): Promise<Discovered | undefined> {
  const metadata = await (await sdk()).discoverAuthorizationServerMetadata(issuer, { fetchFn: through(outbound) });
  return metadata && { metadata };
}
