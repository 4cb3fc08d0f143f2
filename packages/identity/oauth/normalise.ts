import { DECIDE_SCOPE, listOf, MAX_LABEL_CHARS, MAX_REDIRECT_URIS, oneLine, Refusal } from "#core";
import type { Audiences } from "../audiences.ts";
import { applicationTypeOf } from "./clients.ts";
import { API_SCOPE, asksToDecide, JWT_BEARER, scopesFor } from "./scopes.ts";

// oidc-provider is strict and hosts are not. Each function rewrites a request into its one reasonable reading.

function keepWords(params: URLSearchParams, name: string, known: string[]): void {
  const words = (params.get(name) ?? "").split(" ").filter((word) => known.includes(word));
  if (words.length > 0) params.set(name, words.join(" "));
  else params.delete(name);
}

/** A token has one audience. Several different resources become one unknown value, which is refused. */
function normaliseResource(params: URLSearchParams, audiences: Audiences): void {
  const asked = params.getAll("resource").filter(Boolean);
  const resources = new Set(asked.map((resource) => audiences.parse(resource)?.url ?? resource));
  if (resources.size > 0) params.set("resource", [...resources].join(" "));
  else params.delete("resource");
}

export function normaliseAuthorization(
  params: URLSearchParams,
  audiences: Audiences,
  trusted: boolean,
): URLSearchParams {
  const asked = params.get("scope") ?? "";
  const words = asked.split(" ");
  normaliseResource(params, audiences);
  if (!params.has("resource")) {
    const wantsApi = trusted && (words.includes(API_SCOPE) || asksToDecide(asked));
    params.set("resource", (wantsApi ? audiences.api : audiences.mcp()).url);
  }
  const scopes = scopesFor(audiences.parse(params.get("resource")) ?? audiences.mcp(), trusted, asked);
  if (words.includes("openid")) scopes.push("openid");
  else params.delete("nonce");
  params.set("scope", scopes.join(" "));
  keepWords(params, "prompt", ["none", "login", "consent"]);
  return params;
}

/** Anyone, anywhere, can start a device flow and ask a person to type its code, so it never gives the right to decide. */
export function normaliseDeviceRequest(params: URLSearchParams, audiences: Audiences): URLSearchParams {
  params.set("scope", params.get("scope")?.replaceAll(DECIDE_SCOPE, API_SCOPE) ?? "");
  return normaliseAuthorization(params, audiences, true);
}

export function normaliseTokenRequest(params: URLSearchParams, audiences: Audiences): URLSearchParams {
  if (params.get("grant_type") === "client_credentials") {
    if (!params.get("resource") && params.get("scope") === API_SCOPE) params.set("resource", audiences.api.url);
    return normaliseAuthorization(params, audiences, false);
  }
  normaliseResource(params, audiences);
  // A host repeats the scope that it asked for, not the one that it got, so the grant's own scope is used.
  params.delete("scope");
  return params;
}

/** Keeps only the metadata that we use. */
export function normaliseRegistration(metadata: unknown): object {
  if (typeof metadata !== "object" || metadata === null || Array.isArray(metadata)) {
    throw new Refusal("invalid_input", "The registration must be a JSON object.");
  }
  const { redirect_uris, client_name, token_endpoint_auth_method, jwks, jwks_uri, grant_types } = metadata as Record<
    string,
    unknown
  >;
  const redirects: unknown[] = Array.isArray(redirect_uris) ? redirect_uris : [];
  if (redirects.length > MAX_REDIRECT_URIS) {
    throw new Refusal("invalid_input", `redirect_uris: at most ${MAX_REDIRECT_URIS} are allowed.`);
  }
  const asserts = listOf(grant_types).includes(JWT_BEARER) ? [JWT_BEARER] : [];
  // A host that only brings its identity provider's assertions never redirects a browser.
  const redirectsBrowser = redirects.length > 0 || asserts.length === 0;
  return {
    redirect_uris: redirectsBrowser ? redirect_uris : [],
    application_type: applicationTypeOf(redirects),
    client_name: (typeof client_name === "string" && oneLine(client_name.slice(0, MAX_LABEL_CHARS))) || undefined,
    token_endpoint_auth_method: token_endpoint_auth_method ?? undefined,
    ...(token_endpoint_auth_method === "private_key_jwt" && (jwks ? { jwks } : { jwks_uri })),
    // Hosts expect a refresh token whether or not they registered for one.
    grant_types: redirectsBrowser ? ["authorization_code", "refresh_token", ...asserts] : asserts,
    response_types: redirectsBrowser ? ["code"] : [],
  };
}
