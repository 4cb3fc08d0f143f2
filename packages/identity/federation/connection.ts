import { createRemoteJWKSet, customFetch, jwtVerify } from "jose";
import * as oidc from "openid-client";
import type { IdentityProviderSettings } from "#api";
import { IDENTITY_CLOCK_SKEW_SECONDS, oneLine, Refusal } from "#core";
import { OutboundError } from "#outbound";
import { ClientSecret } from "./client-secret.ts";
import { PRESETS } from "./presets.ts";

export type FederatedTokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

/** What ties an identity provider's answer to the request that we made. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

/** `fresh` wants credentials entered now; `choose`, a chance to pick another account. */
export type Demand = "any" | "fresh" | "choose";

export function newChallenge(): Challenge {
  return { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
}

function reasonOf(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError) {
    return `It answered "${error.error}".`;
  }
  if (!(error instanceof Error)) return "";
  if (error instanceof OutboundError) return error.message;
  return error.cause instanceof Error ? reasonOf(error.cause) : `${error.message}.`;
}

/** The library's errors hold whole responses, tokens included, so only their message is kept. */
function refuse(failure: string): (error: unknown) => never {
  return (error) => {
    const reason = oneLine(reasonOf(error).toWellFormed().slice(0, 300)).toWellFormed();
    throw new Refusal("unauthenticated", `The identity provider ${failure}. ${reason}`);
  };
}

/** Countersign as the relying party of one identity provider, for one sign-in or check. */
export class Connection {
  private constructor(
    private readonly config: oidc.Configuration,
    private readonly secret: ClientSecret,
    readonly settings: IdentityProviderSettings,
  ) {}

  static async open(
    transport: oidc.CustomFetch,
    settings: IdentityProviderSettings,
    secret: string,
  ): Promise<Connection> {
    const issuer = new URL(settings.issuer);
    const clientSecret = new ClientSecret(settings, secret);
    const config = await oidc
      .discovery(
        issuer,
        settings.clientId,
        { [oidc.clockTolerance]: IDENTITY_CLOCK_SKEW_SECONDS },
        clientSecret.authenticate,
        {
          [oidc.customFetch]: transport,
          execute: [
            oidc.enableNonRepudiationChecks,
            ...(issuer.protocol === "http:" ? [oidc.allowInsecureRequests] : []),
          ],
        },
      )
      .catch(refuse(`was not found at ${settings.issuer}`));
    return new Connection(config, clientSecret, settings);
  }

  /** As the identity provider spells it, which for Auth0 is with a slash at the end. */
  get issuer(): string {
    return this.config.serverMetadata().issuer;
  }

  /** Never sends `resource`, which Entra refuses. */
  async authorizationUrl(callback: string, challenge: Challenge, demand: Demand, loginHint = ""): Promise<string> {
    const { preset, audience, hostedDomain } = this.settings;
    const { scopes, needsConsent, reauthenticates } = PRESETS[preset];
    const offered = this.config.serverMetadata().scopes_supported ?? ["offline_access"];
    const prompt = [
      demand !== "any" && (reauthenticates ? "login" : "select_account"),
      needsConsent && "consent",
    ].filter(Boolean);
    const parameters: Record<string, string> = {
      redirect_uri: callback,
      scope: ["openid", "email", "profile", ...scopes.filter((scope) => offered.includes(scope))].join(" "),
      state: challenge.state,
      nonce: challenge.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(challenge.verifier),
      code_challenge_method: "S256",
      ...(prompt.length > 0 && { prompt: prompt.join(" ") }),
      ...(demand === "fresh" && { max_age: "0" }),
      ...(loginHint && { login_hint: loginHint }),
      ...(audience && { audience }),
      ...(hostedDomain && { hd: hostedDomain }),
      ...(preset === "google" && { access_type: "offline" }),
      ...(preset === "google" &&
        demand === "fresh" && { claims: JSON.stringify({ id_token: { auth_time: { essential: true } } }) }),
    };
    try {
      return oidc.buildAuthorizationUrl(this.config, parameters).href;
    } catch (error) {
      return refuse("has no usable authorization endpoint")(error);
    }
  }

  redeem(answer: URL, { state, nonce, verifier }: Challenge): Promise<FederatedTokens> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    return this.secret
      .sendWith(() => oidc.authorizationCodeGrant(this.config, answer, checks))
      .catch(refuse("did not sign you in"));
  }

  /** Gives undefined if the identity provider answers `invalid_grant`. */
  refresh(refreshToken: string): Promise<FederatedTokens | undefined> {
    return this.secret
      .sendWith(() => oidc.refreshTokenGrant(this.config, refreshToken))
      .catch((error: unknown) => {
        if (error instanceof oidc.ResponseBodyError && error.error === "invalid_grant") return undefined;
        return refuse("did not answer a check")(error);
      });
  }

  /** Checks that the identity provider signed a JWT of this type, and that it is neither too old nor expired. */
  async verify(jwt: string, typ: string, maxTokenAge: number): Promise<void> {
    const transport = this.config[oidc.customFetch] as oidc.CustomFetch;
    const check = async (): Promise<unknown> => {
      const keys = createRemoteJWKSet(new URL(this.config.serverMetadata().jwks_uri ?? ""), {
        [customFetch]: (url, options) => transport(url, { ...options, headers: {}, body: undefined }),
      });
      return jwtVerify(jwt, keys, {
        typ,
        maxTokenAge,
        issuer: this.issuer,
        clockTolerance: IDENTITY_CLOCK_SKEW_SECONDS,
      });
    };
    await check().catch(refuse("did not issue this assertion, or it has expired"));
  }

  async userInfo(accessToken: string, subject: string): Promise<Record<string, unknown>> {
    if (!this.config.serverMetadata().userinfo_endpoint) return {};
    return oidc.fetchUserInfo(this.config, accessToken, subject).catch(refuse("did not describe the account"));
  }
}
