import type { ClientMetadata } from "oidc-provider";
import type { Audiences } from "../audiences.ts";

export const CLI_CLIENT_ID = "countersign-cli";
export const CONSOLE_CLIENT_ID = "countersign-console";

/** A client that registered itself is never trusted: anyone can register one under any name. */
export function isTrusted(clientId: unknown): boolean {
  return clientId === CLI_CLIENT_ID || clientId === CONSOLE_CLIENT_ID;
}

export function firstPartyClients({ origin, passkeyOrigin }: Audiences): ClientMetadata[] {
  return [
    {
      client_id: CLI_CLIENT_ID,
      client_name: "Countersign CLI",
      // RFC 8252 §7.3: a native client's loopback redirect may use any port.
      application_type: "native",
      redirect_uris: ["http://127.0.0.1/callback"],
      grant_types: ["authorization_code", "refresh_token"],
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
