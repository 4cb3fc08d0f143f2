import { randomBytes, randomUUID } from "node:crypto";
import type { z } from "zod";
import type { ClientView, NewClient } from "#api";
import { type Actor, GRANT_SECONDS, MAX_CLIENTS, memberUri, Refusal, type Role, serviceAddress } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { tenantOfClient } from "./client-id.ts";
import { recordGrant, revokeGrant } from "./grants.ts";
import type { Keyring } from "./keyring.ts";
import { removeMember } from "./members.ts";

/** A client that a tenant's admin registered: an app that people sign in to, or a service account. */
export interface RegisteredClient extends ClientView {
  memberId: string | null;
  sealedSecret: string | null;
}

const clientUri = (id: string): string => `countersign://clients/${id}`;

/** A service account's client is listed only while its grant is live, and removing the member revokes that grant. */
function selectClients(tx: Tx, condition: Sql): Promise<RegisteredClient[]> {
  return tx.all<RegisteredClient>(sql`
    select c.id, case when c.member_id is null then 'app' else 'service' end as kind, c.name, redirect_uris, trusted,
      sealed_secret is not null as confidential, sealed_secret, c.member_id, coalesce(m.roles, '{}') as roles,
      coalesce('admin' = any(m.roles), false) as set_up, c.created_at
    from tenant.clients c left join tenant.members m on m.id = c.member_id left join tenant.grants g on g.id = c.id
    where g.revoked_at is null and ${condition} order by c.created_at`);
}

export const listClients = (tx: Tx): Promise<RegisteredClient[]> => selectClients(tx, sql`true`);

export async function findClient(tx: Tx, id: string): Promise<RegisteredClient | undefined> {
  return tenantOfClient(id) ? (await selectClients(tx, sql`c.id = ${id}`))[0] : undefined;
}

async function addServiceAccount(tx: WriteTx, by: Actor, name: string, roles: Role[]): Promise<string> {
  const id = randomUUID();
  // RFC 2606 reserves .invalid: the address can get no mail and collide with nobody's.
  await tx.run(sql`
    insert into tenant.members (id, kind, email, name, roles, joined_at)
    values (${id}, 'service', ${serviceAddress(id)}, ${name}, ${roles}, ${tx.now})`);
  await append(tx, by, { type: "member.joined", subject: memberUri(id), data: { roles, kind: "service" } });
  return id;
}

export async function registerClient(
  tx: WriteTx,
  by: Actor,
  keyring: Keyring,
  client: z.infer<typeof NewClient>,
): Promise<{ id: string; secret?: string | undefined }> {
  if ((await listClients(tx)).length >= MAX_CLIENTS)
    throw new Refusal("conflict", `A tenant can register at most ${MAX_CLIENTS} clients.`);
  const { kind, name, redirectUris, confidential, trusted, setUp = false } = client;
  const roles: Role[] = setUp ? ["admin"] : [...new Set(client.roles)];
  const id = `${tx.tenantId}.${randomUUID()}`;
  const secret = confidential || kind === "service" ? randomBytes(32).toString("base64url") : undefined;
  const memberId = kind === "service" ? await addServiceAccount(tx, by, name, roles) : undefined;
  await tx.run(sql`
    insert into tenant.clients (id, name, redirect_uris, trusted, sealed_secret, member_id, created_at)
    values (${id}, ${name}, ${redirectUris}, ${trusted}, ${secret && (await keyring.seal(secret))}, ${memberId}, ${tx.now})`);
  await append(tx, by, {
    type: "client.registered",
    subject: clientUri(id),
    data: { kind, trusted, ...(setUp && { setUp }) },
  });
  if (memberId) {
    const signIn = { at: tx.now, methods: ["client_secret"] };
    await recordGrant(tx, {
      id,
      memberId,
      client: { id, name, trusted: setUp },
      resource: "*",
      signIn,
      seconds: GRANT_SECONDS,
    });
  }
  return { id, secret };
}

/** Deletes a client, revokes its grants and, for a service account, removes the member. */
export async function deleteClient(tx: WriteTx, by: Actor, id: string): Promise<void> {
  const client = await findClient(tx, id);
  if (!client) throw new Refusal("not_found", "There is no such client.");
  const grants = await tx.all<{ id: string }>(
    sql`select id from tenant.grants where client_id = ${id} and revoked_at is null`,
  );
  for (const grant of grants) await revokeGrant(tx, by, grant.id);
  if (client.memberId) await removeMember(tx, by, client.memberId);
  await tx.one(sql`delete from tenant.clients where id = ${id} returning id`);
  await append(tx, by, { type: "client.deleted", subject: clientUri(id) });
}
