import type {
  AuthorizationServerMetadata,
  FetchLike,
  OAuthClientProvider,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { NO_RESOURCE, type OAuthCredential } from "#api";
import { Refusal } from "#core";
import { NotSent } from "#invoke";
import { type Outbound, OutboundError } from "#outbound";
import { type Sdk, sdk, through } from "./oauth-sdk.ts";
import { type ExpectedIssuer, resourceOf, type Terms } from "./terms.ts";
import { vendorOf } from "./vendors.ts";

/** The service no longer honours the member's grant. */
export class GrantEnded extends Error {}

/** The authorization server no longer knows the client that Countersign registered there. */
export class ClientForgotten extends GrantEnded {}

const codeOf = (error: unknown): string => String((error as { code?: unknown }).code);

const formEncoded = (text: string): string => new URLSearchParams({ "": text }).toString().slice(1);

/** Countersign as the OAuth client of one service. */
export class OAuthClient {
  constructor(
    private readonly outbound: Outbound,
    private readonly credential: OAuthCredential,
    private readonly secret: string | undefined,
    /** The service's URL, if it is an MCP server. */
    private readonly serverUrl: string | undefined,
  ) {}

  /** The terms of a token that has none stored. */
  get usualTerms(): Terms {
    return { scope: this.credential.scope, resource: resourceOf(this.credential, this.serverUrl) };
  }

  async start(redirectUrl: string, terms: Terms): Promise<{ authorizationUrl: URL; codeVerifier: string }> {
    const { offlineParameters = {}, needsOfflineAccess } = vendorOf(this.credential) ?? {};
    const { tokenUrl } = this.credential;
    const common = this.#common(terms);
    const asked = { ...common, redirectUrl, scope: terms.scope, skipOfflineAccessConsentPrompt: needsOfflineAccess };
    const started = await (await sdk()).startAuthorization(tokenUrl, asked);
    // What the admin wrote into the authorization URL wins.
    const written = new URL(common.metadata.authorization_endpoint).searchParams;
    for (const [name, value] of Object.entries({ ...offlineParameters, ...(written.has("prompt") && { prompt: "" }) }))
      started.authorizationUrl.searchParams.set(name, written.get(name) ?? value);
    return started;
  }

  async exchange(
    redirectUri: string,
    { code: authorizationCode, iss }: { code: string; iss?: string | undefined },
    codeVerifier: string,
    terms: Terms,
    { issuer, promisesIss = false }: ExpectedIssuer,
  ): Promise<OAuthTokens> {
    const { validateAuthorizationResponseIssuer } = await sdk();
    try {
      // With no issuer known, each provider's own redirect URI is what prevents a mix-up.
      validateAuthorizationResponseIssuer({ iss, expectedIssuer: issuer, issParameterSupported: promisesIss });
    } catch {
      throw new Refusal(
        "upstream_failed",
        "The answer does not name the service's authorization server as its issuer.",
      );
    }
    const given = { ...this.#common(terms), redirectUri, authorizationCode, codeVerifier };
    return this.#ask(({ exchangeAuthorization }) => exchangeAuthorization(this.credential.tokenUrl, given));
  }

  /** `granted` is the scope that the server said it gave, which RFC 6749 §6 forbids a refresh to exceed. */
  refresh(refreshToken: string, terms: Terms, granted: string | undefined): Promise<OAuthTokens> {
    return this.#ask(({ refreshAuthorization, computeScopeUnion }) => {
      const send = (scope?: string): Promise<OAuthTokens> =>
        refreshAuthorization(this.credential.tokenUrl, { ...this.#common(terms), refreshToken, scope });
      const offline = vendorOf(this.credential)?.needsOfflineAccess && "offline_access";
      const scope = granted ? computeScopeUnion(granted, offline) : terms.scope;
      // Some servers need the scope, and others refuse it.
      return send(scope).catch((error: unknown) =>
        scope && ["invalid_scope", "invalid_request"].includes(codeOf(error)) ? send() : Promise.reject(error),
      );
    });
  }

  ownToken(): Promise<OAuthTokens> {
    const { tokenUrl, scope } = this.credential;
    const { clientInformation, ...common } = this.#common(this.usualTerms);
    const client = {
      clientMetadata: { redirect_uris: [] },
      clientInformation: () => clientInformation,
      prepareTokenRequest: () => new URLSearchParams({ grant_type: "client_credentials", ...(scope && { scope }) }),
    };
    return this.#ask(({ fetchToken }) => fetchToken(client as unknown as OAuthClientProvider, tokenUrl, common));
  }

  /** Only an error's code is kept: its description is the service's own text, and may quote a secret. */
  async #ask(request: (library: Sdk) => Promise<OAuthTokens>): Promise<OAuthTokens> {
    return request(await sdk()).catch((error: unknown) => {
      const code = codeOf(error);
      if (code === "invalid_grant" || code === "bad_refresh_token") throw new GrantEnded();
      if (code === "invalid_client" && this.credential.type === "oauth" && this.credential.discovered === "client")
        throw new ClientForgotten();
      const why =
        error instanceof OutboundError ? error.message : /^[a-z]+(_[a-z]+){1,3}$/.test(code) ? `It said ${code}.` : "";
      throw new NotSent(`The service gave no token. ${why}`.trim());
    });
  }

  /**
   * RFC 6749 §2.3.1 has Basic credentials form-encoded, which the SDK leaves undone. Many servers do not decode them,
   * so one that refuses the client is asked once more, with the credentials as they are.
   */
  readonly #fetch: FetchLike = async (url, init) => {
    const send = through(this.outbound);
    const headers = new Headers(init?.headers);
    const sendAs = (user: string): Promise<Response> => {
      headers.set("authorization", `Basic ${Buffer.from(user).toString("base64")}`);
      return send(url, { ...init, headers });
    };
    if (!headers.has("authorization")) return send(url, init);
    const parts = [this.credential.clientId, this.secret ?? ""];
    const [encoded, plain] = [parts.map(formEncoded).join(":"), parts.join(":")];
    const answer = await sendAs(encoded);
    if (encoded === plain) return answer;
    const isRefused = answer.status === 401 || /"error"\s*:\s*"[^"]*client/i.test(await answer.clone().text());
    return isRefused ? sendAs(plain) : answer;
  };

  #common({ resource }: Terms): {
    metadata: AuthorizationServerMetadata;
    clientInformation: { client_id: string; client_secret?: string | undefined };
    resource: string | undefined;
    fetchFn: FetchLike;
  } {
    const { credential, secret } = this;
    const method = secret ? (credential.authMethod ?? "client_secret_basic") : "none";
    const metadata = {
      issuer: new URL(credential.tokenUrl).origin,
      authorization_endpoint: credential.type === "oauth" ? credential.authorizationUrl : credential.tokenUrl,
      token_endpoint: credential.tokenUrl,
      response_types_supported: ["code"],
      token_endpoint_auth_methods_supported: [method],
    };
    // The SDK's own Basic header, which `#fetch` replaces, cannot be made of a secret outside Latin-1.
    const client_secret = secret && method === "client_secret_basic" ? formEncoded(secret) : secret;
    return {
      metadata,
      clientInformation: { client_id: credential.clientId, client_secret },
      resource: resource === NO_RESOURCE ? undefined : resource,
      fetchFn: this.#fetch,
    };
  }
}
