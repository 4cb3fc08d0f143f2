import { destinationOf } from "#api";
import { type Principal, Refusal } from "#core";
import { sql, type Tx } from "#db";
import type { WriteTx } from "#ledger";
import { tenantOfClient } from "./client-id.ts";
import { readSetting } from "./settings.ts";

export async function allowedClients(tx: Tx): Promise<string[] | null> {
  return (await readSetting(tx, "client-policy")).allowed;
}

/** A client that asks to connect. */
export interface Connection {
  client: Pick<Principal["client"], "id" | "trusted">;
  resource: string;
  redirectUri?: string | null | undefined;
}

function mayConnect(
  tenantId: string,
  allowed: string[] | null,
  { client, resource, redirectUri }: Connection,
): boolean {
  // A client that an admin registered is always allowed in its own tenant, and never in another.
  const owner = tenantOfClient(client.id);
  if (owner) return owner === tenantId;
  // Any host can claim to be our CLI, so trusted clients are exempt from the list only at the API.
  if (allowed === null || (client.trusted && resource.endsWith("/api"))) return true;
  return [client.id, ...(redirectUri ? [redirectUri, destinationOf(redirectUri)] : [])].some((name) =>
    allowed.includes(name),
  );
}

export async function requireAllowedClient(tx: Tx, connection: Connection): Promise<void> {
  if (mayConnect(tx.tenantId, await allowedClients(tx), connection)) return;
  const { client, redirectUri } = connection;
  const entry = client.id.startsWith("https:") ? client.id : redirectUri && destinationOf(redirectUri);
  const advice = entry ? ` If it should, ask an admin to allow ${entry}.` : "";
  throw new Refusal("policy_denied", `Your organisation does not let this app connect.${advice}`);
}

/** The ids of the live grants that a policy does not allow. */
export async function grantsBarredBy(tx: WriteTx, allowed: string[] | null): Promise<string[]> {
  const grants = await tx.all<Connection & { id: string }>(sql`
    select id, jsonb_build_object('id', client_id, 'trusted', client_trusted) as client, resource, redirect_uri
    from tenant.grants where revoked_at is null and expires_at > ${tx.now}`);
  return grants.filter((grant) => !mayConnect(tx.tenantId, allowed, grant)).map(({ id }) => id);
}
