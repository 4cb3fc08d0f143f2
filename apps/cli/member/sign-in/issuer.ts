import * as oauth from "openid-client";
import { isLoopback } from "../address.ts";
import { Failure } from "../failure.ts";
import { reach } from "../reach.ts";
import { inertLine } from "../terminal/inert.ts";
import { tell } from "../terminal/print.ts";
import { sendToBrowser } from "./browser.ts";
import { awaitRedirect } from "./redirect.ts";

const CLIENT_ID = "countersign-cli";

export interface SignInRequest {
  scope: "api" | "api approvals:decide" | "mcp";
  /** The API, unless it is given. */
  resource?: string;
  /** The sentence above the URL. */
  purpose: string;
  /** Whether to start a browser. */
  browser: boolean;
  tenant?: string | undefined;
  loginHint?: string | undefined;
}

export interface Tokens {
  accessToken: string;
  refreshToken: string | undefined;
  expiresAt: string;
}

function tokensOf(response: oauth.TokenEndpointResponse): Tokens {
  const expiresAt = new Date(Date.now() + (response.expires_in ?? 0) * 1000).toISOString();
  return { accessToken: response.access_token, refreshToken: response.refresh_token, expiresAt };
}

/** Rethrows an error of openid-client. `explain` words any cause other than an unreachable or busy server. */
function failing(explain: (cause: string) => Failure): (error: Error) => never {
  return (error) => {
    if (error.cause instanceof Failure) throw error.cause;
    const said = error as Partial<oauth.ResponseBodyError>;
    const cause = said.error_description ?? said.error ?? error.message;
    const status = error.cause instanceof Response ? error.cause.status : (said.status ?? 0);
    if (status !== 429 && status < 500) throw explain(cause);
    throw new Failure("unavailable", `The server cannot handle sign-ins just now (HTTP ${status}). Try again.`);
  };
}

const unfinished = failing((cause) => new Failure("sign_in_failed", `The sign-in did not finish: ${cause}.`));

/** A server's OAuth endpoints. */
export class Issuer {
  private constructor(
    readonly origin: string,
    private readonly config: oauth.Configuration,
  ) {}

  static async discover(origin: string, clientId: string = CLIENT_ID, secret?: string): Promise<Issuer> {
    const notOurs = (cause: string): Failure =>
      new Failure("unexpected_answer", `${origin} does not answer as Countersign does (${cause}). Check the URL.`);
    const config = await oauth
      .discovery(
        new URL("/.well-known/oauth-authorization-server", origin),
        clientId,
        undefined,
        secret ? oauth.ClientSecretBasic(secret) : oauth.None(),
        {
          [oauth.customFetch]: (url, init) => reach(url, init as RequestInit),
          execute: isLoopback(origin) ? [oauth.allowInsecureRequests] : [],
        },
      )
      .catch(failing(notOurs));
    const { issuer } = config.serverMetadata();
    // RFC 8414 §3.3, except that on loopback `localhost` and another replica's port are the same server.
    if (issuer !== origin && !(isLoopback(origin) && isLoopback(issuer))) throw notOurs(`it calls itself ${issuer}`);
    return new Issuer(issuer, config);
  }

  /** The code flow with PKCE. */
  async signIn(request: SignInRequest): Promise<Tokens> {
    const { scope, purpose, browser, tenant, loginHint, resource = `${this.origin}/api` } = request;
    const state = oauth.randomState();
    const verifier = oauth.randomPKCECodeVerifier();
    const params = {
      scope,
      resource,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      ...(tenant && { tenant }),
      ...(loginHint && { login_hint: loginHint }),
    };
    const redirect = await awaitRedirect(state, (redirect_uri) =>
      sendToBrowser(oauth.buildAuthorizationUrl(this.config, { ...params, redirect_uri }), purpose, browser),
    );
    return oauth
      .authorizationCodeGrant(this.config, redirect, { pkceCodeVerifier: verifier, expectedState: state }, { resource })
      .then(tokensOf, unfinished);
  }

  /** RFC 8628. The person types the code themselves, so a link that a stranger sent approves nothing. */
  async signInByCode(tenant: string | undefined): Promise<Tokens> {
    const resource = `${this.origin}/api`;
    const started = await oauth
      .initiateDeviceAuthorization(this.config, { scope: "api", resource, ...(tenant && { tenant }) })
      .catch(unfinished);
    tell(`In a browser on any machine, open\n\n  ${inertLine(started.verification_uri)}\n`);
    tell(`and enter the code\n\n  ${inertLine(started.user_code)}\n`);
    return oauth.pollDeviceAuthorizationGrant(this.config, started, { resource }).then(tokensOf, unfinished);
  }

  /** RFC 6749 §4.4, for a service account. */
  signInAsService(): Promise<Tokens> {
    const advice = "Check COUNTERSIGN_CLIENT_ID and COUNTERSIGN_CLIENT_SECRET.";
    return oauth.clientCredentialsGrant(this.config, { resource: `${this.origin}/api` }).then(
      tokensOf,
      failing(() => new Failure("client_refused", `${this.origin} refused the service account. ${advice}`)),
    );
  }

  refresh(refreshToken: string): Promise<Tokens> {
    return oauth.refreshTokenGrant(this.config, refreshToken, { resource: `${this.origin}/api` }).then(
      tokensOf,
      failing(() => new Failure("unauthenticated", `Your login to ${this.origin} has expired or was revoked.`)),
    );
  }

  /** Ends the token's grant, and so every token of that sign-in. */
  revoke(token: string): Promise<void> {
    return oauth
      .tokenRevocation(this.config, token)
      .catch(failing((cause) => new Failure("unexpected_answer", `The server refused the revocation: ${cause}.`)));
  }
}
