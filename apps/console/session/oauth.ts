import * as oauth from "oauth4webapi";
import type { Decision } from "../api/shapes.ts";
import { leaveFor } from "./leave.ts";
import { endTabIfSignedOut, signedOut } from "./signed-out.ts";
import { slot } from "./storage.ts";

export const CALLBACK_PATH = "/console/callback";
export const SIGN_OUT_PATH = "/console/sign-out";

/** One member's choice, with the digest that was on their screen. It is carried through the sign-in. */
export interface DecisionIntent {
  memberId: string;
  approvalId: string;
  digest: string;
  decision: Decision["decision"];
  comment: string;
  withPasskey: boolean;
}

export interface Token {
  value: string;
  canDecide: boolean;
  /** By this browser's clock, in milliseconds. */
  issuedAt: number;
  expiresAt: number;
}

export interface SignInRequest {
  tenant: string | undefined;
  /** Asks for the scope `approvals:decide`, which always needs a fresh sign-in. */
  toDecide: boolean;
  /** Of a member who is signed in already, and is asked to sign in again. */
  email?: string;
  /** The address of someone who is to sign in, whoever has used this browser before. */
  newcomer?: string;
  /** What the member had chosen when they were asked to sign in again. */
  intent?: DecisionIntent;
}

interface Trip extends SignInRequest {
  state: string;
  verifier: string;
  returnTo: string;
}

/** The result of a return from the sign-in page. There is no token if the person cancelled. */
export interface Arrival extends Pick<Trip, "intent" | "email"> {
  token: Token | undefined;
}

const client: oauth.Client = { client_id: "countersign-console" };
const trip = slot<Trip>("sign-in");
const redirectUri = location.origin + CALLBACK_PATH;
// The demo is plain HTTP on loopback. Anywhere else a browser withholds the cryptography that PKCE needs.
const transport = { [oauth.allowInsecureRequests]: isSecureContext };

/** WebAuthn takes no IP address, so on loopback the console also runs at `localhost`, beside its issuer. */
function isBeside(issuer: URL): boolean {
  return issuer.origin === location.origin.replace("//localhost", `//${issuer.hostname}`);
}

export async function discover(): Promise<oauth.AuthorizationServer> {
  if (!isSecureContext) throw new Error("The console works only over HTTPS. Ask your operator to turn it on.");
  const here = new URL(location.origin);
  const response = await oauth.discoveryRequest(here, { algorithm: "oauth2", ...transport });
  const issuer = new URL((await response.clone().json()).issuer ?? here);
  // Move to the issuer's origin first: on one replica's port, the page would lose its storage after the redirect.
  if (!isBeside(issuer)) return leaveFor(issuer.origin + location.pathname, "replace");
  const server = await oauth.processDiscoveryResponse(issuer, response);
  // The content security policy lets the page call its own origin alone.
  return { ...server, token_endpoint: `${here.origin}/token`, revocation_endpoint: `${here.origin}/revoke` };
}

let underWay: Promise<never> | undefined;

/**
 * Leaves for the sign-in page, and comes back to this address. A tab that was signed out stays, and says so. Requests
 * that find the token ended share one trip: a second would cut the first short, and could lose the session's new cookie.
 */
export function signIn(request: SignInRequest): Promise<never> {
  if (underWay && !request.toDecide) return underWay;
  underWay = startTrip(request).finally(() => {
    underWay = undefined;
  });
  return underWay;
}

async function startTrip(request: SignInRequest): Promise<never> {
  const [server] = await Promise.all([discover(), endTabIfSignedOut()]);
  const state = oauth.generateRandomState();
  const verifier = oauth.generateRandomCodeVerifier();
  const query = new URLSearchParams({
    client_id: client.client_id,
    response_type: "code",
    redirect_uri: redirectUri,
    resource: `${server.issuer}/api`,
    scope: request.toDecide ? "api approvals:decide" : "api",
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    ...(request.tenant && { tenant: request.tenant }),
    ...(request.email && { login_hint: request.email }),
    ...(request.newcomer && { login_hint: request.newcomer, prompt: "login" }),
  });
  if (signedOut.aborted) return new Promise(() => {});
  trip.write({ ...request, state, verifier, returnTo: location.pathname + location.search });
  // A page that needs a token is replaced in the history, so that Back does not return to it.
  return leaveFor(`${server.authorization_endpoint}?${query}`, request.email ? "assign" : "replace");
}

/** Reads the answer in the address bar. The stored sign-in state is used once, whatever the answer. */
export async function finishSignIn(): Promise<Arrival> {
  const answer = new URL(location.href);
  const started = trip.read();
  trip.clear();
  history.replaceState(null, "", started?.returnTo ?? "/");
  if (started?.state !== answer.searchParams.get("state")) {
    throw new Error("This sign-in was not started in this tab, or was already used. Nothing was changed.");
  }
  const { state, verifier, toDecide, intent, email } = started;
  const server = await discover();
  try {
    const code = oauth.validateAuthResponse(server, client, answer, state);
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      oauth.None(),
      code,
      redirectUri,
      verifier,
      {
        additionalParameters: { resource: `${server.issuer}/api` },
        ...transport,
      },
    );
    const { access_token, expires_in = 0 } = await oauth.processAuthorizationCodeResponse(server, client, response);
    const issuedAt = Date.now();
    const token = { value: access_token, canDecide: toDecide, issuedAt, expiresAt: issuedAt + expires_in * 1000 };
    return { token, intent };
  } catch (error) {
    if (error instanceof oauth.AuthorizationResponseError && error.error === "access_denied") {
      return { token: undefined, intent, email };
    }
    throw new Error("The sign-in could not be completed. Nothing was changed.", { cause: error });
  }
}

export async function revoke({ value }: Token): Promise<void> {
  const response = await oauth.revocationRequest(await discover(), client, oauth.None(), value, transport);
  await oauth.processRevocationResponse(response);
}
