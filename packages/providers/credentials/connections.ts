import type { AccountConnection, MemberCredential, OAuthCredential } from "#api";
import { type Principal, Refusal, SIGN_IN_PAGE_SECONDS } from "#core";
import type { MemberWrite } from "#identity";
import { NotSent } from "#invoke";
import { append } from "#ledger";
import type { ProviderContext } from "../context.ts";
import { findProvider, listProviders, type Provider, providerUri } from "../record.ts";
import { readSecret } from "../texts.ts";
import { ClientForgotten, GrantEnded, OAuthClient } from "./oauth.ts";
import { renewClient } from "./renewal.ts";
import { type ExpectedIssuer, type Terms, termsFor } from "./terms.ts";
import { issuedFor, TokenStore } from "./tokens.ts";

/** The page at which a member connects their account, and to which the service sends them back. */
export const connectUrl = (origin: string, tenantSlug: string, provider: string): string =>
  `${origin}/t/${tenantSlug}/connections/${provider}`;

export function connectionRequired(origin: string, tenantSlug: string, provider: string): NotSent {
  const url = connectUrl(origin, tenantSlug, provider);
  const message = `Nothing ran: ${provider} is used with each person's own account. Connect your account at ${url} and call again.`;
  const forPeople = `Nothing ran: ${provider} is used with each person's own account, and yours is not connected.`;
  return new NotSent(message, "connection_required", { connectUrl: url, forPeople });
}

/** The service wants a wider grant than the member's. Its scope is its own text, and so is not repeated. */
export function widerGrantRequired(origin: string, tenantSlug: string, provider: string): NotSent {
  const url = connectUrl(origin, tenantSlug, provider);
  const forPeople = `Nothing ran: ${provider} needs more access to your account than you have granted.`;
  const message = `${forPeople} Connect your account again at ${url} and call again.`;
  return new NotSent(message, "connection_required", { connectUrl: url, forPeople });
}

export function oauthClientOf(
  { outbound }: ProviderContext,
  provider: Provider,
  secret: string | undefined,
): OAuthClient {
  return new OAuthClient(
    outbound,
    provider.credential as OAuthCredential,
    secret,
    provider.kind === "mcp" ? provider.url : undefined,
  );
}

interface Pending extends ExpectedIssuer {
  purpose: string;
  verifier: string;
  until: number;
  /** Absent if a replica of release 0.1.0 began the connection. */
  terms?: Terms;
}

/** Members' own OAuth grants at providers. */
export class Connections {
  constructor(
    private readonly context: ProviderContext,
    private readonly isUsable: (by: Principal, provider: Provider) => Promise<boolean>,
  ) {}

  async list(by: Principal): Promise<AccountConnection[]> {
    const all = await this.context.ledger.read(by.tenantId, listProviders);
    const own = all.filter(({ credential }) => credential?.type === "oauth");
    const states = await Promise.all(
      own.map(async (one) => ({
        provider: one.name,
        connected: await this.#store(by, one).exists(),
        usable: await this.isUsable(by, one),
      })),
    );
    return states.filter(({ connected, usable }) => connected || usable);
  }

  /** The state is sealed and names the member, so a link that one person began cannot be finished by another. */
  async begin(by: Principal, name: string, write: MemberWrite): Promise<string> {
    const { context } = this;
    const redirectUri = connectUrl(context.origin, by.tenantSlug, name);
    const stored = await this.#findUsable(by, name);
    const earlier = await this.#store(by, stored).earlier();
    const { provider, found } = await renewClient(context, stored, redirectUri, write);
    const credential = provider.credential as MemberCredential;
    const terms = await termsFor(credential, provider.kind === "mcp" ? provider.url : undefined, found, earlier);
    const { authorizationUrl, codeVerifier } = await oauthClientOf(context, provider, undefined).start(
      redirectUri,
      terms,
    );
    const pending: Pending = {
      purpose: purposeOf(by, provider),
      verifier: codeVerifier,
      until: Date.now() + SIGN_IN_PAGE_SECONDS * 1000,
      terms,
      issuer: credential.issuer ?? found?.metadata.issuer,
      promisesIss: found?.metadata.authorization_response_iss_parameter_supported === true,
    };
    authorizationUrl.searchParams.set("state", await context.keyring.seal(pending));
    return authorizationUrl.href;
  }

  async finish(
    by: Principal,
    name: string,
    answer: { code: string; state: string; iss?: string | undefined },
    write: MemberWrite,
  ): Promise<Provider> {
    const { context } = this;
    const provider = await this.#findUsable(by, name);
    const pending = await context.keyring.open<Pending>(answer.state).catch(() => undefined);
    if (pending?.purpose !== purposeOf(by, provider) || pending.until < Date.now()) {
      throw new Refusal("invalid_input", "You did not begin this connection, or began it too long ago. Connect again.");
    }
    const client = oauthClientOf(context, provider, await readSecret(context, provider));
    const store = this.#store(by, provider);
    const {
      verifier,
      terms = client.usualTerms,
      promisesIss,
      issuer = (provider.credential as MemberCredential).issuer,
    } = pending;
    const tokens = await client
      .exchange(connectUrl(context.origin, by.tenantSlug, name), answer, verifier, terms, { issuer, promisesIss })
      .catch(async (error: unknown) => {
        if (error instanceof ClientForgotten) await store.noteForgottenClient();
        throw error instanceof GrantEnded
          ? new Refusal("invalid_input", "The service refused the code. Connect again.")
          : error;
      });
    const sealed = await store.seal(tokens, terms);
    await write(async (tx) => {
      await store.save(tx, sealed);
      await append(tx, by, { type: "provider.connected", subject: providerUri(name) });
    });
    return provider;
  }

  async end(by: Principal, name: string, write: MemberWrite): Promise<void> {
    const provider = await this.#find(by, name);
    await write(async (tx) => {
      if (await this.#store(by, provider).remove(tx))
        await append(tx, by, { type: "provider.disconnected", subject: providerUri(name) });
    });
  }

  #store(by: Principal, provider: Provider): TokenStore {
    return new TokenStore(this.context, provider, by.memberId);
  }

  async #findUsable(by: Principal, name: string): Promise<Provider> {
    const provider = await this.#find(by, name);
    if (await this.isUsable(by, provider)) return provider;
    throw new Refusal("policy_denied", `The policy of ${name} allows you nothing, so there is nothing to connect.`);
  }

  async #find(by: Principal, name: string): Promise<Provider> {
    if (!by.client.trusted) throw new Refusal("policy_denied", "Connect your account in the console.");
    const provider = await this.context.ledger.read(by.tenantId, (tx) => findProvider(tx, name));
    if (provider?.credential?.type !== "oauth")
      throw new Refusal("not_found", "No provider of that name uses your own account.");
    return provider;
  }
}

const purposeOf = (by: Principal, provider: Provider): string =>
  `connect ${by.memberId} ${provider.id} ${issuedFor(provider)}`;
