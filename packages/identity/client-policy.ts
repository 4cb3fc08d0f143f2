import { z } from "zod";
import { type Actor, MAX_CLIENTS, MAX_URL_CHARS, type Principal, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { isLoopback } from "./audiences.ts";

/** Where a redirect goes, as a policy names it. A host's name proves nothing, but only its owner receives what is sent there. */
export function destinationOf(redirectUri: string): string {
  const { protocol, hostname, origin } = new URL(redirectUri);
  if (!/^https?:$/.test(protocol)) return `${protocol}//`;
  return isLoopback(hostname) ? "loopback" : origin;
}

/** A metadata document's URL is kept as it is. Anything else that parses is reduced to its destination. */
function entryOf(text: string): string {
  const url = URL.parse(text);
  if (!url) return text.toLowerCase();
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
        /^(loopback|https:\/\/\S+|(?!http:)[a-z][a-z0-9+.-]*:\/\/)$/,
        "write a metadata document's URL, an https origin, a scheme such as cursor://, or loopback",
      ),
  )
  .max(MAX_CLIENTS)
  .overwrite((entries) => [...new Set(entries)].sort())
  .nullable()
  .describe("null lets any host connect.");

export async function allowedClients(tx: Tx): Promise<string[] | null> {
  return (await tx.maybeOne<{ allowed: string[] }>(sql`select allowed from tenant.client_policies`))?.allowed ?? null;
}

type Client = Pick<Principal["client"], "id" | "trusted">;

/** Our own clients and the tenant's own always may. Another tenant's registered client never does. */
function mayConnect(
  tenantId: string,
  allowed: string[] | null,
  { id, trusted }: Client,
  destination: string | null,
): boolean {
  if (/^[0-9a-f-]{36}\./.test(id)) return id.startsWith(`${tenantId}.`);
  return trusted || allowed === null || allowed.includes(id) || (destination !== null && allowed.includes(destination));
}

export async function requireAllowedClient(
  tx: Tx,
  client: Client,
  redirectUri: string | undefined,
): Promise<string | null> {
  const destination = redirectUri ? destinationOf(redirectUri) : null;
  if (mayConnect(tx.tenantId, await allowedClients(tx), client, destination)) return destination;
  const entry = client.id.startsWith("https:") ? client.id : destination;
  throw new Refusal(
    "policy_denied",
    `Your organisation does not let this app connect. If it should, ask an admin to allow ${entry}.`,
  );
}

/** Gives the ids of the live grants that the new policy does not allow. */
export async function saveClientPolicy(tx: WriteTx, by: Actor, allowed: string[] | null): Promise<string[]> {
  await tx.run(sql`delete from tenant.client_policies`);
  if (allowed) await tx.run(sql`insert into tenant.client_policies (allowed) values (${allowed})`);
  await append(tx, by, { type: "client_policy.changed", subject: "countersign://client-policy", data: { allowed } });
  const grants = await tx.all<Client & { grantId: string; destination: string | null }>(sql`
    select id as grant_id, client_id as id, client_trusted as trusted, destination
    from tenant.grants where revoked_at is null and not client_trusted`);
  return grants
    .filter((grant) => !mayConnect(tx.tenantId, allowed, grant, grant.destination))
    .map(({ grantId }) => grantId);
}
