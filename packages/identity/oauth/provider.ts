import Provider, { type Account, type Configuration, errors, type KoaContextWithOIDC } from "oidc-provider";
import {
  ACCESS_TOKEN_SECONDS,
  BROWSER_SESSION_SECONDS,
  DECISION_TOKEN_SECONDS,
  GRANT_SECONDS,
  REFRESH_TOKEN_SECONDS,
  SIGN_IN_PAGE_SECONDS,
} from "#core";
import type { Audiences } from "../audiences.ts";
import { isGrantLive } from "../grants.ts";
import type { Keyring } from "../keyring.ts";
import { findMember } from "../members.ts";
import { signInResetAt } from "../resets.ts";
import { parseAccountId } from "../sign-in.ts";
import type { IdentityStore } from "../store.ts";
import { findTenant, tenantById } from "../tenants.ts";
import { PostgresAdapter } from "./adapter.ts";
import { firstPartyClients, isTrusted } from "./clients.ts";
import { signInPolicy } from "./policy.ts";
import { API_SCOPE, asksToDecide, DECIDE_SCOPE, MCP_SCOPE, scopesFor } from "./scopes.ts";

export interface ProviderOptions {
  store: IdentityStore;
  keyring: Keyring;
  audiences: Audiences;
  /** The HTML for an error that cannot be sent to the client's redirect. */
  errorPage(message: string): string;
}

function accounts({ store, audiences }: ProviderOptions): Configuration["findAccount"] {
  return (ctx, accountId, source) => {
    const { tenantId, memberId } = parseAccountId(accountId);
    return store.ledger.read(tenantId, async (tx): Promise<Account | undefined> => {
      if (!(await findMember(tx, memberId))) return undefined;
      if (source?.grantId && !(await isGrantLive(tx, source.grantId))) return undefined;
      const { slug } = await tenantById(tx, tenantId);
      // A host that named no resource at /authorize may name its tenant's endpoint at /token. Its token serves there.
      const { params } = ctx.oidc;
      const generic = source && "resource" in source && source.resource === audiences.mcp().url;
      if (generic && params?.resource === audiences.mcp(slug).url) params.resource = undefined;
      const resetAt = await signInResetAt(tx, memberId);
      return { accountId, tenantSlug: slug, resetAt, claims: () => ({ sub: accountId }) };
    });
  };
}

function features({ store, audiences }: ProviderOptions): Configuration["features"] {
  const off = { enabled: false };
  return {
    devInteractions: off,
    // The resource servers do not check proofs of possession, so no token may claim to be bound.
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
        if (audience.tenant && !(await findTenant(store.db.directory, audience.tenant))) {
          throw new errors.InvalidTarget(`there is no organisation ${audience.tenant}; check the URL`);
        }
        const scope = scopesFor(audience, isTrusted(client.clientId), DECIDE_SCOPE).join(" ");
        return { scope, audience: resource, accessTokenFormat: "jwt", jwt: { sign: { alg: "ES256" } } };
      },
    },
  };
}

export function createProvider(options: ProviderOptions): Provider {
  const { store, keyring, audiences, errorPage } = options;
  const provider = new Provider(audiences.origin, {
    adapter: (kind) => new PostgresAdapter(kind, store, keyring),
    jwks: { keys: keyring.tokenKeys },
    cookies: { keys: keyring.cookieKeys, long: { sameSite: "lax" }, short: { sameSite: "lax" } },
    routes: {
      authorization: "/authorize",
      token: "/token",
      registration: "/register",
      jwks: "/jwks",
      revocation: "/revoke",
    },
    clients: firstPartyClients(audiences),
    clientDefaults: { id_token_signed_response_alg: "ES256" },
    clientAuthMethods: ["none", "client_secret_basic", "client_secret_post", "private_key_jwt"],
    // The token endpoint takes no cookie, so an origin gains nothing by calling it.
    clientBasedCORS: () => true,
    responseTypes: ["code"],
    pkce: { required: () => true },
    scopes: ["openid", "offline_access", MCP_SCOPE, API_SCOPE, DECIDE_SCOPE],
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
    extraTokenClaims: (_ctx, token) =>
      "accountId" in token
        ? { tenant_id: parseAccountId(token.accountId).tenantId, grant_id: token.grantId }
        : undefined,
    ttl: {
      AccessToken: (_ctx, token) => (asksToDecide(token.scope) ? DECISION_TOKEN_SECONDS : ACCESS_TOKEN_SECONDS),
      AuthorizationCode: 60,
      IdToken: ACCESS_TOKEN_SECONDS,
      RefreshToken: REFRESH_TOKEN_SECONDS,
      Grant: GRANT_SECONDS,
      Interaction: SIGN_IN_PAGE_SECONDS,
      Session: BROWSER_SESSION_SECONDS,
    },
    renderError(ctx, { error, error_description }) {
      ctx.type = "html";
      ctx.body = errorPage(`${error_description ?? "The request could not be served"} (${error}).`);
    },
  });
  // The forwarded headers that it reads are ours: see AuthorizationServer.
  provider.proxy = true;
  return provider;
}
