import type {
  AuthorizationServerMetadata,
  FetchLike,
  OAuthClientProvider,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import type { OAuthCredential } from "#api";
import { NotSent } from "#invoke";
import { type Outbound, OutboundError } from "#outbound";
import { invalidField } from "../refusals.ts";

const sdk = (): Promise<typeof import("@modelcontextprotocol/client")> => import("@modelcontextprotocol/client");

const through =
  (outbound: Outbound): FetchLike =>
  async (url, { method = "GET", headers, body } = {}) => {
    const options = {
      method,
      headers: Object.fromEntries(new Headers(headers)),
      body: body ? String(body) : undefined,
    };
    const answer = await outbound.send(url, options);
    return new Response(answer.body.toString() || null, {
      status: answer.status,
      headers: { "content-type": "application/json" },
    });
  };

/** The service no longer honours the member's grant. */
export class GrantEnded extends Error {}

/** Only the error's code is kept: its description is the service's own text, and may quote a secret. */
function failure(error: unknown): Error {
  const code = String((error as { code?: unknown }).code);
  if (code === "invalid_grant" || code === "bad_refresh_token") return new GrantEnded();
  const why =
    error instanceof OutboundError ? error.message : /^[a-z]+(_[a-z]+){1,3}$/.test(code) ? `It said ${code}.` : "";
  return new NotSent(`The service gave no token. ${why}`.trim());
}

/** Countersign as the OAuth client of one service. */
export class OAuthClient {
  constructor(
    private readonly outbound: Outbound,
    private readonly credential: OAuthCredential,
    private readonly secret: string | undefined,
    /** RFC 8707, which MCP requires and other services may refuse. */
    private readonly resource: string | undefined,
  ) {}

  async start(redirectUrl: string, state: string): Promise<{ authorizationUrl: URL; codeVerifier: string }> {
    const { startAuthorization } = await sdk();
    return startAuthorization(this.credential.tokenUrl, {
      ...this.#common,
      redirectUrl,
      state,
      scope: this.credential.scope,
    });
  }

  exchange(redirectUri: string, authorizationCode: string, codeVerifier: string, iss?: string): Promise<OAuthTokens> {
    // `iss` is checked only if an issuer was configured. Otherwise each provider's own redirect URI prevents a mix-up.
    const issuer = "issuer" in this.credential && this.credential.issuer ? { iss } : {};
    const given = { ...this.#common, ...issuer, redirectUri, authorizationCode, codeVerifier };
    return this.#ask(({ exchangeAuthorization }) => exchangeAuthorization(this.credential.tokenUrl, given));
  }

  refresh(refreshToken: string): Promise<OAuthTokens> {
    return this.#ask(({ refreshAuthorization }) =>
      refreshAuthorization(this.credential.tokenUrl, { ...this.#common, refreshToken }),
    );
  }

  ownToken(): Promise<OAuthTokens> {
    const { tokenUrl, scope } = this.credential;
    const { clientInformation, ...common } = this.#common;
    const client = {
      clientMetadata: { redirect_uris: [] },
      clientInformation: () => clientInformation,
      prepareTokenRequest: () => new URLSearchParams({ grant_type: "client_credentials", ...(scope && { scope }) }),
    };
    return this.#ask(({ fetchToken }) => fetchToken(client as unknown as OAuthClientProvider, tokenUrl, common));
  }

  async #ask(request: (library: Awaited<ReturnType<typeof sdk>>) => Promise<OAuthTokens>): Promise<OAuthTokens> {
    return request(await sdk()).catch((error: unknown) => Promise.reject(failure(error)));
  }

  get #common(): {
    metadata: AuthorizationServerMetadata;
    clientInformation: { client_id: string; client_secret?: string | undefined };
    resource: string | undefined;
    fetchFn: FetchLike;
  } {
    const { credential, secret } = this;
    const own = credential.type === "oauth" ? credential : undefined;
    const metadata = {
      issuer: own?.issuer ?? new URL(credential.tokenUrl).origin,
      authorization_endpoint: own?.authorizationUrl ?? credential.tokenUrl,
      token_endpoint: credential.tokenUrl,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: [secret ? (credential.authMethod ?? "client_secret_basic") : "none"],
    };
    const clientInformation = { client_id: credential.clientId, client_secret: secret };
    return { metadata, clientInformation, resource: this.resource, fetchFn: through(this.outbound) };
  }
}

/** Finds an MCP server's authorization server, and registers there when the admin has no client. */
export async function discoverOAuth(
  outbound: Outbound,
  url: string,
  redirectUri: string,
  clientId: string | undefined,
): Promise<Partial<Extract<OAuthCredential, { type: "oauth" }>> & { clientSecret?: string | undefined }> {
  const { discoverOAuthServerInfo, registerClient } = await sdk();
  const fetchFn = through(outbound);
  const refuse = (problem: string, forPeople: string) => (): never => {
    throw invalidField("credential", problem, forPeople);
  };
  const unknown = refuse(
    "the server names no authorization server. Give authorizationUrl, tokenUrl and clientId.",
    "The server does not say where to sign in. Give the authorization URL, the token URL and the client ID.",
  );
  const found = await discoverOAuthServerInfo(url, { fetchFn }).catch(unknown);
  const metadata = found.authorizationServerMetadata ?? unknown();
  const scope = found.resourceMetadata?.scopes_supported?.join(" ") || undefined;
  const clientMetadata = {
    client_name: "Countersign",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
  };
  const client = clientId
    ? { client_id: clientId, client_secret: undefined, token_endpoint_auth_method: undefined }
    : await registerClient(found.authorizationServerUrl, { metadata, clientMetadata, scope, fetchFn }).catch(
        refuse(
          `the server would not register a client. Make one for ${redirectUri}, and give its clientId.`,
          `The server would not register a client. Make one there for ${redirectUri}, and give its client ID.`,
        ),
      );
  const methods = [client.token_endpoint_auth_method ?? metadata.token_endpoint_auth_methods_supported ?? []].flat();
  const postOnly = methods.includes("client_secret_post") && !methods.includes("client_secret_basic");
  return {
    authorizationUrl: metadata.authorization_endpoint,
    tokenUrl: metadata.token_endpoint,
    issuer: metadata.issuer,
    clientId: client.client_id,
    clientSecret: client.client_secret,
    scope,
    ...(postOnly && { authMethod: "client_secret_post" }),
  };
}
