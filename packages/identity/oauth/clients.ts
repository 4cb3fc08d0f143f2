import type { ClientMetadata } from "oidc-provider";
import type { Audiences } from "../audiences.ts";
import { tenantOfClient } from "../client-id.ts";
import { findClient, type RegisteredClient } from "../clients.ts";
import type { Keyring } from "../keyring.ts";
import type { IdentityStore } from "../store.ts";
import { JWT_BEARER } from "./scopes.ts";

export const CLI_CLIENT_ID = "countersign-cli";
export const CONSOLE_CLIENT_ID = "countersign-console";

export function firstPartyClients({ origin, passkeyOrigin }: Audiences): ClientMetadata[] {
  return [
    {
      client_id: CLI_CLIENT_ID,
      client_name: "Countersign CLI",
      // RFC 8252 §7.3: a native client's loopback redirect may use any port.
      application_type: "native",
      redirect_uris: ["http://127.0.0.1/callback"],
      grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
      token_endpoint_auth_method: "none",
    },
    {
      client_id: CONSOLE_CLIENT_ID,
      client_name: "Countersign console",
      redirect_uris: [...new Set([origin, passkeyOrigin])].map((at) => `${at}/console/callback`),
      grant_types: ["authorization_code"],
      token_endpoint_auth_method: "none",
    },
  ];
}

/** A `native` client may use private schemes and any loopback port, but no plain http elsewhere. */
export function applicationTypeOf(redirects: unknown[]): "web" | "native" {
  return redirects.every((uri) => typeof uri === "string" && uri.startsWith("https:")) ? "web" : "native";
}

async function registered({ ledger }: IdentityStore, id: string): Promise<RegisteredClient | undefined> {
  const tenantId = tenantOfClient(id);
  return tenantId ? ledger.read(tenantId, (tx) => findClient(tx, id)) : undefined;
}

/** Our own clients are trusted, and those that an admin marked. A self-registered one never is. */
export async function isTrusted(store: IdentityStore, id: string): Promise<boolean> {
  return id === CLI_CLIENT_ID || id === CONSOLE_CLIENT_ID || Boolean((await registered(store, id))?.trusted);
}

/** An admin-registered client as oidc-provider wants it. */
export async function registeredMetadata(
  store: IdentityStore,
  keyring: Keyring,
  id: string,
): Promise<ClientMetadata | undefined> {
  const client = await registered(store, id);
  if (!client) return undefined;
  const { kind, name, redirectUris, sealedSecret } = client;
  return {
    client_id: id,
    client_name: name,
    client_secret: sealedSecret ? await keyring.open<string>(sealedSecret) : undefined,
    token_endpoint_auth_method: sealedSecret ? "client_secret_basic" : "none",
    application_type: applicationTypeOf(redirectUris),
    redirect_uris: redirectUris,
    grant_types: kind === "service" ? ["client_credentials"] : ["authorization_code", "refresh_token", JWT_BEARER],
    response_types: kind === "service" ? [] : ["code"],
  };
}
