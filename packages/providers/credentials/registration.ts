import type { AuthorizationServerMetadata, OAuthClientMetadata } from "@modelcontextprotocol/client";
import { Credential, type CredentialInput, type MemberCredential } from "#api";
import { canonicalJson, VERSION } from "#core";
import type { Outbound } from "#outbound";
import { type Discovered, DiscoveryFailed, discover, requirePkce } from "./discovery.ts";
import { sdk, through } from "./oauth-sdk.ts";

type Given = Extract<CredentialInput, { type: "oauth" }>;

/** A credential, and its secret if that is new. */
export type Identified = MemberCredential & { clientSecret?: string | undefined };

/** Where the gateway serves its client ID metadata document for one provider. */
export const CLIENT_DOCUMENT = "client.json";

/** Stands for any client that has a secret, to ask how a server would have that sent. */
const WITH_SECRET = { client_id: "", client_secret: "" };

async function describeClient(redirectUrl: string): Promise<OAuthClientMetadata> {
  const clientMetadata = {
    client_name: "Countersign",
    software_version: VERSION,
    redirect_uris: [redirectUrl],
    response_types: ["code"],
  };
  return (await sdk()).resolveClientMetadata({ clientMetadata, redirectUrl });
}

export async function clientDocument(redirectUri: string): Promise<object> {
  const client_id = `${redirectUri}/${CLIENT_DOCUMENT}`;
  return { client_id, ...(await describeClient(redirectUri)), token_endpoint_auth_method: "none" };
}

async function register(
  outbound: Outbound,
  { metadata, challenged, supported }: Discovered,
  redirectUri: string,
  wanted: string | undefined,
): Promise<Partial<Identified>> {
  const { computeScopeUnion, registerClient, selectClientAuthMethod } = await sdk();
  const methods = metadata.token_endpoint_auth_methods_supported ?? [];
  const method = methods.length > 0 ? selectClientAuthMethod(WITH_SECRET, methods) : undefined;
  // Some servers hold a client to the scope that it registered, so this has all that may be asked for later.
  const needed = computeScopeUnion(wanted, challenged, supported);
  const scope = needed && computeScopeUnion(needed, offlineScopeOf(metadata));
  const clientMetadata = { ...(await describeClient(redirectUri)), token_endpoint_auth_method: method };
  const fetchFn = through(outbound);
  const client = await registerClient(metadata.issuer, { metadata, clientMetadata, scope, fetchFn }).catch(() => {
    throw new DiscoveryFailed(
      `The server would not register a client. Make one there for ${redirectUri}, and give its client ID.`,
    );
  });
  const agreed = selectClientAuthMethod(client, methods);
  if (agreed === "none" || !client.client_secret) return { clientId: client.client_id };
  return {
    clientId: client.client_id,
    clientSecret: client.client_secret,
    clientExpiresAt: client.client_secret_expires_at || undefined,
    authMethod: agreed === "client_secret_post" ? agreed : undefined,
  };
}

export const offlineScopeOf = ({ scopes_supported }: AuthorizationServerMetadata): string | undefined =>
  scopes_supported?.find((scope) => scope === "offline_access");

/** In MCP's order: the admin's client, our metadata document, or a client that is registered now. */
export async function identify(
  outbound: Outbound,
  found: Discovered,
  redirectUri: string,
  given: Given,
): Promise<Identified> {
  const { metadata } = found;
  requirePkce(metadata);
  const { isHttpsUrl, selectClientAuthMethod } = await sdk();
  const document = `${redirectUri}/${CLIENT_DOCUMENT}`;
  const takesDocument = metadata.client_id_metadata_document_supported && isHttpsUrl(document) && !given.registration;
  const methods = metadata.token_endpoint_auth_methods_supported ?? [];
  const posts = selectClientAuthMethod(WITH_SECRET, methods) === "client_secret_post";
  const client = given.clientId
    ? { authMethod: posts ? "client_secret_post" : undefined }
    : takesDocument
      ? { clientId: document }
      : await register(outbound, found, redirectUri, given.scope);
  const { clientSecret, ...whole } = {
    authorizationUrl: metadata.authorization_endpoint,
    tokenUrl: metadata.token_endpoint,
    issuer: metadata.issuer,
    ...defined(client),
    ...defined(given),
    // With a URL of the admin's own, the metadata is not followed.
    discovered: given.authorizationUrl || given.tokenUrl ? undefined : given.clientId ? "urls" : "client",
  } as Identified;
  const credential = Credential.safeParse(defined(whole)).data as MemberCredential | undefined;
  if (!credential) throw new DiscoveryFailed("The authorization server gave a URL or a client that cannot be used.");
  return { ...credential, clientSecret };
}

const defined = <T extends object>(fields: T): T => JSON.parse(canonicalJson(fields));

/** What an admin chose of a credential that was discovered. */
export function chosenOf({ type, scope, resource, registration, discovered, clientId }: MemberCredential): Given {
  return { type, scope, resource, registration, clientId: discovered === "client" ? undefined : clientId };
}

/**
 * Makes a whole credential of what an admin gave for an MCP server. What the provider has is kept where it still fits,
 * because a new client would end every member's connection.
 */
export async function completeOAuth(
  outbound: Outbound,
  url: string,
  redirectUri: string,
  { discovered: _discovered, clientExpiresAt: _expires, ...input }: Given,
  current: { url: string; credential: Credential | null } | undefined,
): Promise<Given> {
  const given = defined(input);
  const held = current?.credential?.type === "oauth" ? current.credential : undefined;
  const isWhole = given.authorizationUrl && given.tokenUrl && given.clientId;
  const keeps = (...keys: (keyof typeof given & keyof MemberCredential)[]): boolean =>
    keys.every((key) => given[key] === held?.[key] || (!isWhole && given[key] === undefined));
  const anew = async (chosen: Given): Promise<Given> =>
    identify(outbound, await discover(outbound, url, chosen), redirectUri, chosen);

  if (!held || (!isWhole && current?.url !== url)) return isWhole ? given : anew(given);
  if (!held.discovered) return isWhole ? given : { ...held, ...given };
  if (!keeps("authorizationUrl", "tokenUrl", "clientId")) return isWhole ? given : anew(given);
  const { scope, resource, registration, ...found } = held;
  const whole = { ...found, ...(!isWhole && { scope, resource, registration }), ...given };
  // A secret that comes with no URLs may be for the authorization server that the service has moved to.
  if (given.clientSecret) return isWhole || !given.clientId ? whole : anew({ ...chosenOf(whole), ...given });
  // The admin does not know a registered client's secret, which any change would otherwise need.
  const isSame = current?.url === url && keeps("scope", "resource", "registration");
  return held.discovered === "client" && !isSame ? anew(chosenOf(whole)) : whole;
}
