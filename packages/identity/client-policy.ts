import { z } from "zod";
import { type Actor, MAX_CLIENTS, MAX_URL_CHARS, type Principal, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { isLoopback } from "./audiences.ts";
import { tenantOfClient } from "./client-id.ts";

/** Where a redirect goes, as a policy names it. A host's name proves nothing, but only its owner receives what is sent there. */
function destinationOf(redirectUri: string): string {
  const { protocol, hostname, origin } = new URL(redirectUri);
  if (!/^https?:$/.test(protocol)) return `${protocol}//`;
  return isLoopback(hostname) ? "loopback" : origin;
}

/** A metadata document's URL, or one exact redirect, is kept as it is. Anything else that parses is reduced to its destination. */
function entryOf(text: string): string {
  const url = URL.parse(text);
  // "localhost:3000" parses, as a scheme.
  if (!url || !text.includes("://")) return text.toLowerCase();
  return url.protocol === "https:" && url.pathname !== "/" ? text : destinationOf(text);
}

export const AllowedClients = z
  .array(
    z
      .string()
      .trim()
      .max(MAX_URL_CHARS)
      .overwrite(entryOf)
      .regex(
        /^(loopback|https:\/\/[^\s*]+|(?!http:)[a-z][a-z0-9+.-]*:\/\/)$/,
        "write a metadata document's URL, an https origin, a scheme such as cursor://, or loopback, with no wildcard",
      ),
  )
  .max(MAX_CLIENTS)
  .overwrite((entries) => [...new Set(entries)].sort())
  .nullable()
  .describe("null lets any host connect.");

export async function allowedClients(tx: Tx): Promise<string[] | null> {
  return (await tx.maybeOne<{ allowed: string[] }>(sql`select allowed from tenant.client_policies`))?.allowed ?? null;
}

/** A client's wish to connect. */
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
  // An admin's own client always may, and another tenant's never.
  const owner = tenantOfClient(client.id);
  if (owner) return owner === tenantId;
  // Any host can call itself our CLI, so ours are exempt at the API alone.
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

/** Gives the ids of the live grants that the new policy does not allow. */
export async function saveClientPolicy(tx: WriteTx, by: Actor, allowed: string[] | null): Promise<string[]> {
  await tx.run(sql`delete from tenant.client_policies`);
  if (allowed) await tx.run(sql`insert into tenant.client_policies (allowed) values (${allowed})`);
  await append(tx, by, { type: "client_policy.changed", subject: "countersign://client-policy", data: { allowed } });
  const grants = await tx.all<Connection & { id: string }>(sql`
    select id, jsonb_build_object('id', client_id, 'trusted', client_trusted) as client, resource, redirect_uri
    from tenant.grants where revoked_at is null and expires_at > ${tx.now}`);
  return grants.filter((grant) => !mayConnect(tx.tenantId, allowed, grant)).map(({ id }) => id);
}
