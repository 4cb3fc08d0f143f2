import Provider, { type Account, type Configuration, errors, type KoaContextWithOIDC } from "oidc-provider";
import {
  ACCESS_TOKEN_SECONDS,
  BROWSER_SESSION_SECONDS,
  DECIDE_SCOPE,
  DECISION_TOKEN_SECONDS,
  DEVICE_CODE_SECONDS,
  GRANT_SECONDS,
  REFRESH_TOKEN_SECONDS,
  SIGN_IN_PAGE_SECONDS,
} from "#core";
import type { Outbound } from "#outbound";
import type { Audiences } from "../audiences.ts";
import { tenantOfClient } from "../client-id.ts";
import { hasLapsed } from "../federation/methods.ts";
import type { RelyingParty } from "../federation/relying-party.ts";
import { isGrantLive } from "../grants.ts";
import type { Keyring } from "../keyring.ts";
import { findMember } from "../members.ts";
import { signInResetAt } from "../resets.ts";
import { parseAccountId } from "../sign-in.ts";
import type { KeySet } from "../signing-keys.ts";
import type { IdentityStore } from "../store.ts";
import { isSuspended } from "../suspension.ts";
import { findTenant, tenantById } from "../tenants.ts";
import { PostgresAdapter } from "./adapter.ts";
import { firstPartyClients, isTrusted } from "./clients.ts";
import { jwtBearerGrant } from "./jwt-bearer.ts";
import { clientFetch, explainUnfetched } from "./metadata-documents.ts";
import { signInPolicy } from "./policy.ts";
import { API_SCOPE, asksToDecide, JWT_BEARER, MCP_SCOPE, scopesFor } from "./scopes.ts";

export interface OidcServerOptions {
  store: IdentityStore;
  keyring: Keyring;
  audiences: Audiences;
  outbound: Outbound;
  relyingParty: RelyingParty;
  /** The HTML of the pages that oidc-provider serves itself. */
  views: {
    /** An error that cannot be sent to the client's redirect. */
    error(message: string): string;
    deviceCode(xsrf: string, problem: string | undefined): string;
    deviceConnected(): string;
  };
}

/** Not `invalid_grant`, on which a host would discard a refresh token that works again once the tenant is resumed. */
const suspended = (): Error => new errors.TemporarilyUnavailable("this organisation is suspended");

function accounts({ store, audiences }: OidcServerOptions): Configuration["findAccount"] {
  return (ctx, accountId, source) => {
    const { tenantId, memberId } = parseAccountId(accountId);
    return store.ledger.read(tenantId, async (tx): Promise<Account | undefined> => {
      if (await isSuspended(tx, tenantId)) {
        if (source) throw suspended();
        // A browser that has a session here may still sign in to another tenant.
        return undefined;
      }
      if (!(await findMember(tx, memberId)) || (await hasLapsed(tx, memberId))) return undefined;
      if (source?.grantId && !(await isGrantLive(tx, source.grantId))) return undefined;
      const { slug } = await tenantById(tx, tenantId);
      // A host may name a narrower endpoint of its tenant at /token than at /authorize. Its token serves there.
      const { params } = ctx.oidc;
      const granted = source && "resource" in source ? String(source.resource) : "";
      const named = audiences.parse(params?.resource);
      if (params && named?.tenant === slug && audiences.serves(granted, named)) params.resource = undefined;
      const resetAt = await signInResetAt(tx, memberId);
      return { accountId, tenantSlug: slug, resetAt, claims: () => ({ sub: accountId }) };
    });
  };
}

function deviceFlow({ views }: OidcServerOptions): NonNullable<Configuration["features"]>["deviceFlow"] {
  const show = (ctx: KoaContextWithOIDC, markup: string): void => {
    ctx.type = "html";
    ctx.body = markup;
  };
  const askForCode = (ctx: KoaContextWithOIDC, problem?: string): void =>
    show(ctx, views.deviceCode(String(ctx.oidc.session?.state?.secret), problem));
  const problemOf = ({ name }: Error): string =>
    name === "AbortedError"
      ? "You declined, and the device was not connected."
      : "That code is wrong, used or too old. Check it, or start again on the device.";
  return {
    enabled: true,
    userCodeInputSource: (ctx, _form, _out, error) => askForCode(ctx, error && problemOf(error)),
    // Our form confirms as it submits, since the consent page follows.
    userCodeConfirmSource: (ctx) => askForCode(ctx),
    successSource: (ctx) => show(ctx, views.deviceConnected()),
  };
}

function features(options: OidcServerOptions): Configuration["features"] {
  const { store, audiences } = options;
  const off = { enabled: false };
  return {
    clientCredentials: { enabled: true },
    clientIdMetadataDocument: { enabled: true, ack: "draft-03", cacheDuration: { min: 60, max: 3_600 } },
    deviceFlow: deviceFlow(options),
    devInteractions: off,
    // The resource servers do not check DPoP proofs, so no token may claim to be bound to a key.
    dPoP: off,
    pushedAuthorizationRequests: off,
    rpInitiatedLogout: off,
    userinfo: off,
    registration: { enabled: true, issueRegistrationAccessToken: false },
    revocation: { enabled: true, allowedPolicy: (_ctx, client, token) => token.clientId === client.clientId },
    resourceIndicators: {
      enabled: true,
      useGrantedResource: () => true,
      async getResourceServerInfo(_ctx, resource, client) {
        const audience = audiences.parse(resource);
        if (audience?.url !== resource) {
          throw new errors.InvalidTarget(`name one resource of this server, such as ${audiences.mcp().url}`);
        }
        if (audience.tenant) {
          const tenant = await findTenant(store.db.directory, audience.tenant);
          if (!tenant) throw new errors.InvalidTarget(`there is no organisation ${audience.tenant}; check the URL`);
          if (tenant.id !== (tenantOfClient(client.clientId) ?? tenant.id)) {
            throw new errors.InvalidTarget("this client belongs to another organisation");
          }
        }
        const scope = scopesFor(audience, await isTrusted(store, client.clientId), DECIDE_SCOPE).join(" ");
        return { scope, audience: resource, accessTokenFormat: "jwt", jwt: { sign: { alg: "ES256" } } };
      },
    },
  };
}

export function createOidcServer(options: OidcServerOptions, keys: KeySet): Provider {
  const { store, keyring, audiences, outbound, views } = options;
  const oidcServer: Provider = new Provider(audiences.origin, {
    adapter: (kind) => new PostgresAdapter(kind, store, keyring),
    fetch: clientFetch({
      directory: store.db.directory,
      outbound,
      copies: new PostgresAdapter("MetadataDocument", store, keyring),
      validate: (metadata) => oidcServer.Client.validate(metadata),
    }),
    jwks: { keys: keys.tokens },
    cookies: { keys: keys.cookies, long: { sameSite: "lax" }, short: { sameSite: "lax" } },
    routes: {
      authorization: "/authorize",
      token: "/token",
      registration: "/register",
      jwks: "/jwks",
      revocation: "/revoke",
      device_authorization: "/device-authorization",
      code_verification: "/device",
    },
    clients: firstPartyClients(audiences),
    clientDefaults: { id_token_signed_response_alg: "ES256" },
    clientAuthMethods: ["none", "client_secret_basic", "client_secret_post", "private_key_jwt"],
    // The token endpoint takes no cookie, so an origin gains nothing by calling it.
    clientBasedCORS: () => true,
    responseTypes: ["code"],
    pkce: { required: () => true },
    scopes: ["openid", "offline_access", MCP_SCOPE, API_SCOPE, DECIDE_SCOPE],
    discovery: { authorization_grant_profiles_supported: ["urn:ietf:params:oauth:grant-profile:id-jag"] },
    extraParams: ["tenant"],
    features: features(options),
    findAccount: accounts(options),
    interactions: { policy: signInPolicy(audiences), url: (_ctx, { uid }) => `/sign-in/${uid}` },
    // Each authorization is a grant of its own, with its own consent, and can be revoked alone.
    loadExistingGrant({ oidc }: KoaContextWithOIDC) {
      const grantId = oidc.result?.consent?.grantId;
      return grantId ? oidc.provider.Grant.find(grantId) : undefined;
    },
    expiresWithSession: () => false,
    issueRefreshToken: (_ctx, client, code) => client.grantTypeAllowed("refresh_token") && !asksToDecide(code.scope),
    rotateRefreshToken: true,
    async extraTokenClaims(_ctx, token) {
      if ("accountId" in token) return { tenant_id: parseAccountId(token.accountId).tenantId, grant_id: token.grantId };
      const tenantId = tenantOfClient(String(token.clientId));
      if (tenantId && (await isSuspended(store.db.directory, tenantId))) throw suspended();
      return { tenant_id: tenantId, grant_id: token.clientId };
    },
    ttl: {
      ClientCredentials: ACCESS_TOKEN_SECONDS,
      DeviceCode: DEVICE_CODE_SECONDS,
      AccessToken: (_ctx, token) => (asksToDecide(token.scope) ? DECISION_TOKEN_SECONDS : ACCESS_TOKEN_SECONDS),
      AuthorizationCode: 60,
      IdToken: ACCESS_TOKEN_SECONDS,
      RefreshToken: REFRESH_TOKEN_SECONDS,
      Grant: GRANT_SECONDS,
      Interaction: SIGN_IN_PAGE_SECONDS,
      Session: BROWSER_SESSION_SECONDS,
    },
    renderError(ctx, { error, error_description }, failure) {
      const problem = `${error_description ?? "The request could not be served"} (${error}).`;
      ctx.type = "html";
      ctx.body = views.error(explainUnfetched(ctx.oidc.params?.client_id, failure) ?? problem);
    },
  });
  oidcServer.registerGrantType(JWT_BEARER, jwtBearerGrant(options.relyingParty, audiences), ["assertion", "resource"]);
  // It is safe to trust the forwarded headers, because AuthorizationServer sets them itself.
  oidcServer.proxy = true;
  return oidcServer;
}
