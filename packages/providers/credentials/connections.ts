import type { AccountConnection, OAuthCredential } from "#api";
import { type Principal, Refusal, SIGN_IN_PAGE_SECONDS } from "#core";
import type { MemberWrite } from "#identity";
import { NotSent } from "#invoke";
import { append } from "#ledger";
import type { ProviderContext } from "../context.ts";
import { findProvider, listProviders, type Provider, providerUri } from "../record.ts";
import { readSecret } from "../texts.ts";
import { GrantEnded, OAuthClient } from "./oauth.ts";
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

interface Pending {
  purpose: string;
  verifier: string;
  until: number;
}

interface Opened {
  provider: Provider;
  client: OAuthClient;
  redirectUri: string;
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
  async begin(by: Principal, name: string): Promise<string> {
    const { provider, client, redirectUri } = await this.#openToConnect(by, name);
    const { authorizationUrl, codeVerifier } = await client.start(redirectUri, "unset");
    const until = Date.now() + SIGN_IN_PAGE_SECONDS * 1000;
    const pending: Pending = { purpose: purposeOf(by, provider), verifier: codeVerifier, until };
    authorizationUrl.searchParams.set("state", await this.context.keyring.seal(pending));
    return authorizationUrl.href;
  }

  async finish(
    by: Principal,
    name: string,
    answer: { code: string; state: string; iss?: string | undefined },
    write: MemberWrite,
  ): Promise<Provider> {
    const { provider, client, redirectUri } = await this.#openToConnect(by, name);
    const pending = await this.context.keyring.open<Pending>(answer.state).catch(() => undefined);
    if (pending?.purpose !== purposeOf(by, provider) || pending.until < Date.now()) {
      throw new Refusal("invalid_input", "You did not begin this connection, or began it too long ago. Connect again.");
    }
    const tokens = await client
      .exchange(redirectUri, answer.code, pending.verifier, answer.iss)
      .catch((error: unknown) => {
        throw error instanceof GrantEnded
          ? new Refusal("invalid_input", "The service refused the code. Connect again.")
          : error;
      });
    const store = this.#store(by, provider);
    const sealed = await store.seal(tokens);
    await write(async (tx) => {
      await store.save(tx, sealed);
      await append(tx, by, { type: "provider.connected", subject: providerUri(name) });
    });
    return provider;
  }

  async end(by: Principal, name: string, write: MemberWrite): Promise<void> {
    const { provider } = await this.#open(by, name);
    await write(async (tx) => {
      if (await this.#store(by, provider).remove(tx))
        await append(tx, by, { type: "provider.disconnected", subject: providerUri(name) });
    });
  }

  #store(by: Principal, provider: Provider): TokenStore {
    return new TokenStore(this.context, provider, by.memberId);
  }

  async #openToConnect(by: Principal, name: string): Promise<Opened> {
    const opened = await this.#open(by, name);
    if (await this.isUsable(by, opened.provider)) return opened;
    throw new Refusal("policy_denied", `The policy of ${name} allows you nothing, so there is nothing to connect.`);
  }

  async #open(by: Principal, name: string): Promise<Opened> {
    if (!by.client.trusted) throw new Refusal("policy_denied", "Connect your account in the console.");
    const provider = await this.context.ledger.read(by.tenantId, (tx) => findProvider(tx, name));
    if (provider?.credential?.type !== "oauth")
      throw new Refusal("not_found", "No provider of that name uses your own account.");
    const client = oauthClientOf(this.context, provider, await readSecret(this.context, provider));
    return { provider, client, redirectUri: connectUrl(this.context.origin, by.tenantSlug, name) };
  }
}

const purposeOf = (by: Principal, provider: Provider): string =>
  `connect ${by.memberId} ${provider.id} ${issuedFor(provider)}`;
