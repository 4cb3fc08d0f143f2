import { LRUCache } from "lru-cache";
import * as oidc from "openid-client";
import type { IdentityProviderSettings } from "#api";

/** The clients whose identity provider took the secret only in a header. It spares the provider a refusal each time. */
const wantBasic = new LRUCache<string, true>({ max: 10_000, ttl: 3_600_000 });

function refusesClient(error: unknown): boolean {
  if (error instanceof oidc.WWWAuthenticateChallengeError) return true;
  return error instanceof oidc.ResponseBodyError && (error.status === 401 || error.error === "invalid_client");
}

/**
 * An identity provider lists the ways in which it takes a secret, but may hold each client to one, and does not say which.
 * The form goes first, because providers disagree on how a header's secret is escaped.
 */
export class ClientSecret {
  readonly #client: string;
  #inHeader: boolean;
  #hasChoice = false;

  constructor(
    { issuer, clientId }: IdentityProviderSettings,
    private readonly secret: string,
  ) {
    this.#client = JSON.stringify([issuer, clientId]);
    this.#inHeader = wantBasic.has(this.#client);
  }

  readonly authenticate: oidc.ClientAuth = (server, ...rest) => {
    const offered = server.token_endpoint_auth_methods_supported ?? [];
    const takesForm = offered.includes("client_secret_post");
    this.#hasChoice = takesForm && offered.includes("client_secret_basic");
    const inHeader = this.#hasChoice ? this.#inHeader : !takesForm;
    return (inHeader ? oidc.ClientSecretBasic : oidc.ClientSecretPost)(this.secret)(server, ...rest);
  };

  /** Makes a token request. A client is refused before its code or token is used, so the other way can be tried. */
  async sendWith<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (refusal) {
      if (!this.#hasChoice || !refusesClient(refusal)) throw refusal;
      this.#inHeader = !this.#inHeader;
      // The first refusal is the one that says why a secret is wrong both ways.
      const answer = await request().catch((error: unknown) => Promise.reject(refusesClient(error) ? refusal : error));
      if (this.#inHeader) wantBasic.set(this.#client, true);
      else wantBasic.delete(this.#client);
      return answer;
    }
  }
}
