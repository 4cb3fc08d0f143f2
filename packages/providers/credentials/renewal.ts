import type { MemberCredential } from "#api";
import { digestOf, Refusal, SYSTEM } from "#core";
import type { MemberWrite } from "#identity";
import { applyPlan } from "../apply.ts";
import type { ProviderContext } from "../context.ts";
import { type Provider, requireProvider } from "../record.ts";
import { storeSecret } from "../texts.ts";
import { type Discovered, DiscoveryFailed, discover, discoverIssuer, requirePkce } from "./discovery.ts";
import { sdk } from "./oauth-sdk.ts";
import { chosenOf, identify } from "./registration.ts";
import { clearForgottenClient, isClientForgotten } from "./tokens.ts";
import { vendorOf } from "./vendors.ts";

/** With URLs that an admin gave, metadata is optional, and counts only if it is about those URLs. */
async function metadataFor(
  { outbound }: ProviderContext,
  { kind, url }: Provider,
  credential: MemberCredential,
): Promise<Discovered | undefined> {
  const fitting = (finding: Promise<Discovered | undefined>): Promise<Discovered | undefined> =>
    finding.then(
      (found) => (URL.parse(found?.metadata.token_endpoint ?? "")?.href === credential.tokenUrl ? found : undefined),
      () => undefined,
    );
  const ofServer = kind === "mcp" ? await fitting(discover(outbound, url, credential)) : undefined;
  if (ofServer || vendorOf(credential)) return ofServer;
  return fitting(discoverIssuer(outbound, credential.issuer ?? new URL(credential.authorizationUrl).origin));
}

/** Whether the stored client or its URLs must be replaced. Refuses if that takes an admin. */
async function isOutdated(context: ProviderContext, provider: Provider, found: Discovered): Promise<boolean> {
  const { issuer, authorizationUrl, tokenUrl, clientId, discovered, clientExpiresAt } =
    provider.credential as MemberCredential;
  const { metadata } = found;
  const hasMoved = metadata.issuer !== issuer;
  // A server whose metadata is down for a moment must not cost every member their connection.
  if (hasMoved && !found.isNamed) throw new DiscoveryFailed("The server no longer names its authorization server.");
  // A client belongs to one authorization server, unless its id is the URL of a metadata document.
  if (discovered === "urls" && (provider.secret || !(await sdk()).isHttpsUrl(clientId))) {
    if (!hasMoved) return false;
    throw new DiscoveryFailed(
      "The server has a new authorization server. Give the ID of a client that is made there, and no URLs.",
    );
  }
  if (hasMoved || URL.parse(metadata.authorization_endpoint)?.href !== authorizationUrl) return true;
  if (URL.parse(metadata.token_endpoint)?.href !== tokenUrl) return true;
  if (clientExpiresAt && clientExpiresAt * 1000 < Date.now()) return true;
  return context.ledger.read(provider.tenantId, (tx) => isClientForgotten(tx, provider));
}

/**
 * Reads a provider's OAuth metadata before a member connects. What Countersign discovered is brought up to date: it
 * follows the server to a new authorization server, and replaces a registered client that has expired or is forgotten.
 */
export async function renewClient(
  context: ProviderContext,
  provider: Provider,
  redirectUri: string,
  write: MemberWrite,
): Promise<{ provider: Provider; found: Discovered | undefined }> {
  const { outbound } = context;
  const { tenantId, name, url } = provider;
  const held = provider.credential as MemberCredential;
  if (!held.discovered) return { provider, found: await metadataFor(context, provider, held) };
  try {
    const found = await discover(outbound, url, held);
    requirePkce(found.metadata);
    if (!(await isOutdated(context, provider, found))) return { provider, found };
    const { clientSecret, ...credential } = await identify(outbound, found, redirectUri, chosenOf(held));
    const secret = clientSecret ? await storeSecret(context, tenantId, url, credential, clientSecret) : null;
    const renewed = await write(async (tx) => {
      const current = await requireProvider(tx, name);
      if (digestOf([current.id, current.url, current.credential]) !== digestOf([provider.id, url, held]))
        throw new Refusal("conflict", `${name} has just been changed. Connect again.`);
      const next = { ...current, credential, secret };
      await clearForgottenClient(tx, current);
      await applyPlan(tx, SYSTEM, "provider.changed", { current, next });
      return next;
    });
    return { provider: renewed, found };
  } catch (error) {
    if (!(error instanceof DiscoveryFailed)) throw error;
    throw new Refusal("upstream_failed", `${name} cannot be connected. If this lasts, tell an admin: ${error.message}`);
  }
}
