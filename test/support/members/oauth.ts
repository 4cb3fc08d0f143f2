import { createHash, randomBytes } from "node:crypto";
import { Browser } from "./browser.ts";

export const REDIRECT = "http://127.0.0.1:9/callback";

export async function postForm(url: string, form) {
  const response = await fetch(url, { method: "POST", body: new URLSearchParams(form) });
  const text = await response.text();
  return { status: response.status, body: text ? JSON.parse(text) : undefined };
}

export async function register(origin: string, metadata = {}) {
  const response = await fetch(`${origin}/register`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      client_name: "Test host",
      redirect_uris: [REDIRECT],
      token_endpoint_auth_method: "none",
      ...metadata,
    }),
  });
  return { status: response.status, ...(await response.json()) };
}

/** An authorization request with PKCE, and the function that trades its answer for tokens. */
export function authorization(origin: string, params) {
  const verifier = randomBytes(32).toString("base64url");
  const query = {
    response_type: "code",
    redirect_uri: REDIRECT,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
    ...params,
  };
  const exchange = (callback: URL, extra = {}, at = origin) =>
    postForm(`${at}/token`, {
      grant_type: "authorization_code",
      code: callback.searchParams.get("code"),
      code_verifier: verifier,
      client_id: query.client_id,
      redirect_uri: query.redirect_uri,
      ...extra,
    });
  return { url: `${origin}/authorize?${new URLSearchParams(query)}`, exchange };
}

/** The whole code flow. Gives the token response. */
export async function signIn(origin: string, user, params, browser = new Browser()) {
  const { url, exchange } = authorization(origin, params);
  const callback = await browser.authorize(url, user);
  if (callback.searchParams.has("error")) throw new Error(`Refused: ${callback.search}`);
  const { status, body } = await exchange(callback);
  if (status !== 200) throw new Error(`No token: ${JSON.stringify(body)}`);
  return body;
}

export const claimsOf = (token: string) => JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString());
