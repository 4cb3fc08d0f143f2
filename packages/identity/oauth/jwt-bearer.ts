import { randomUUID } from "node:crypto";
import { decodeJwt } from "jose";
import { errors, type TokenEndpointGrantContext } from "oidc-provider";
import { ACCESS_TOKEN_SECONDS, Refusal } from "#core";
import type { Audience, Audiences } from "../audiences.ts";
import { tenantOfClient } from "../client-id.ts";
import { AssertionClaims, admitAsserted, spendAssertion } from "../federation/assertion-grant.ts";
import type { RelyingParty } from "../federation/relying-party.ts";
import { recordGrant } from "../grants.ts";
import { accountIdOf } from "../sign-in.ts";
import { findTenant } from "../tenants.ts";
import { JWT_BEARER, MCP_SCOPE } from "./scopes.ts";

type Context = TokenEndpointGrantContext<{ assertion?: string }>;

/** `InvalidGrant` would hide the reason, which whoever sets this up needs. */
const invalidGrant = (reason: string): Error => new errors.CustomOIDCProviderError("invalid_grant", reason);

function claimsOf(assertion: string): AssertionClaims {
  try {
    return AssertionClaims.parse(decodeJwt(assertion));
  } catch {
    throw invalidGrant("The assertion must be a JWT with iss, sub, aud, client_id, jti, iat and exp.");
  }
}

/** The token is for the resource that the identity provider named. That is never the API, where people decide and administer. */
function audienceOf(audiences: Audiences, named: string[], asked: unknown): Audience {
  const audience = audiences.parse(asked ?? named[0] ?? audiences.mcp().url);
  if (audience?.kind !== "mcp") throw new errors.InvalidTarget("this grant is for this server's MCP endpoints only");
  if (named.length > 0 && !named.some((resource) => audiences.parse(resource)?.url === audience.url))
    throw new errors.InvalidTarget("the assertion was issued for another resource");
  return audience;
}

async function tenantOf({ store }: RelyingParty, { tenant }: Audience, clientId: string): Promise<string> {
  const tenantId = tenant ? (await findTenant(store.db.directory, tenant))?.id : tenantOfClient(clientId);
  if (!tenantId) throw new errors.InvalidTarget("name your organisation's own MCP endpoint as the resource");
  return tenantId;
}

async function exchange(ctx: Context, party: RelyingParty, audiences: Audiences): Promise<void> {
  const { provider, client, params } = ctx.oidc;
  const { clientId, clientName = clientId } = client;
  const assertion = params.assertion ?? "";
  const claims = claimsOf(assertion);
  const audience = audienceOf(audiences, claims.resource, params.resource);
  const resource = audience.url;
  if (claims.scope && !claims.scope.split(" ").includes(MCP_SCOPE))
    throw new errors.InvalidScope(`the assertion does not grant the scope ${MCP_SCOPE}`, MCP_SCOPE);
  const tenantId = await tenantOf(party, audience, clientId);
  const asserted = await spendAssertion(party, { tenantId, origin: audiences.origin, clientId }, assertion, claims);
  const grant = new provider.Grant({ clientId });
  grant.jti = randomUUID();
  const admission = await party.store.ledger.write(tenantId, async (tx) => {
    const admitted = await admitAsserted(tx, party, asserted);
    if ("refused" in admitted) return admitted;
    await recordGrant(tx, {
      ...{ id: grant.jti, memberId: admitted.memberId, resource, seconds: ACCESS_TOKEN_SECONDS },
      client: { id: clientId, name: clientName, trusted: false },
      signIn: { at: tx.now, methods: ["id-jag", asserted.idp.settings.issuer] },
    });
    return admitted;
  });
  if ("refused" in admission) throw invalidGrant(admission.refused);
  const accountId = accountIdOf({ tenantId, memberId: admission.memberId });
  // It is stored so that the client can revoke its token.
  const grantId = await Object.assign(grant, { accountId, expiresIn: ACCESS_TOKEN_SECONDS }).save();
  const token = new provider.AccessToken({ accountId, client, grantId, gty: JWT_BEARER, scope: MCP_SCOPE });
  token.resourceServer = new provider.ResourceServer(resource, {
    ...{ scope: MCP_SCOPE, audience: resource },
    ...{ accessTokenFormat: "jwt", jwt: { sign: { alg: "ES256" } } },
  });
  ctx.body = { access_token: await token.save(), token_type: "Bearer", expires_in: token.expiration, scope: MCP_SCOPE };
}

/** RFC 7523's grant, for an ID-JAG. It gives no refresh token: the client goes back to the identity provider. */
export function jwtBearerGrant(party: RelyingParty, audiences: Audiences): (ctx: Context) => Promise<void> {
  return (ctx) =>
    exchange(ctx, party, audiences).catch((error: unknown) => {
      throw error instanceof Refusal ? invalidGrant(error.message) : error;
    });
}
