import * as modern from "@modelcontextprotocol/client";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Browser } from "./browser.ts";
import { REDIRECT } from "./oauth.ts";

export const MODERN = "2026-07-28";
export const LEGACY = "2025-11-25";

const INFO = { name: "test-host", version: "1.0.0" };

const SDKS = {
  [MODERN]: {
    client: (info = INFO) => new modern.Client(info, { versionNegotiation: { mode: { pin: MODERN } } }),
    transport: (url, options) => new modern.StreamableHTTPClientTransport(new URL(url), options),
    finish: (transport, callback) => transport.finishAuth(callback.searchParams),
  },
  [LEGACY]: {
    client: (info = INFO) => new LegacyClient(info),
    transport: (url, options) => new LegacyTransport(new URL(url), options),
    finish: (transport, callback) => transport.finishAuth(callback.searchParams.get("code")),
  },
};

/** The official SDK's client of an era, holding a token that it was given. */
export async function connectWithToken(url: string, token: string, era = MODERN, name = INFO.name) {
  const client = SDKS[era].client({ ...INFO, name });
  await client.connect(SDKS[era].transport(url, { requestInit: { headers: { authorization: `Bearer ${token}` } } }));
  return client;
}

/** The official SDK's client of an era, which knows only the URL: it discovers, registers and signs its user in. */
export async function connectFromScratch(url: string, user, era: string) {
  const kept: Record<string, unknown> = {};
  const keep = (name: string) => (value) => {
    kept[name] = value;
  };
  const authProvider = {
    redirectUrl: REDIRECT,
    clientMetadata: { client_name: `SDK ${era}`, redirect_uris: [REDIRECT], token_endpoint_auth_method: "none" },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("authorizationUrl"),
  };
  const sdk = SDKS[era];
  const first = sdk.transport(url, { authProvider });
  const refusal = await sdk
    .client()
    .connect(first)
    .catch((error) => error);
  if (!kept.authorizationUrl) throw new Error("The client was not sent to sign in", { cause: refusal });
  await sdk.finish(first, await new Browser().authorize(kept.authorizationUrl, user));
  const client = sdk.client();
  await client.connect(sdk.transport(url, { authProvider }));
  return { client, token: kept.tokens.access_token };
}

/** One 2026-07-28 request as bytes on the wire. */
export function modernRequest(method: string, params = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientInfo": INFO,
    "io.modelcontextprotocol/clientCapabilities": {},
    ...params._meta,
  };
  const name = params.name ?? params.uri ?? params.taskId;
  return {
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": MODERN,
      "mcp-method": method,
      ...(name && { "mcp-name": name }),
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }),
  };
}

export function post(url: string, token: string, { headers, body }, extraHeaders = {}) {
  return fetch(url, {
    method: "POST",
    headers: { ...headers, authorization: `Bearer ${token}`, ...extraHeaders },
    body,
  });
}

/** Opens `subscriptions/listen`, and collects what is heard. */
export async function listen(client, filter) {
  const heard = { updated: [], lists: [] };
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => void heard.updated.push(params.uri));
  for (const list of ["resources", "tools"]) {
    client.setNotificationHandler(`notifications/${list}/list_changed`, () => void heard.lists.push(list));
  }
  return { ...heard, subscription: await client.listen(filter) };
}

export const refusalOf = (result) => result._meta?.["countersign/refusal"];
export const textOf = (result) => result.content.map(({ text }) => text).join("\n");
