import { z } from "zod";
import type { Grant } from "#api";
import {
  type Actor,
  can,
  GRANT_SECONDS,
  type Page,
  type PageRequest,
  type Principal,
  pageOf,
  prose,
  readCursor,
} from "#core";
import { NOTHING, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { requireAllowedClient } from "./client-policy.ts";
import { refuseIfSuspended } from "./suspension.ts";

export interface NewGrant {
  id: string;
  memberId: string;
  client: Principal["client"];
  resource: string;
  signIn: Principal["signIn"];
  seconds: number;
  /** There is none in the device flow, or for a service account. */
  redirectUri?: string | undefined;
}

export async function recordGrant(
  tx: WriteTx,
  { id, memberId, client, resource, signIn, seconds, redirectUri }: NewGrant,
): Promise<void> {
  await refuseIfSuspended(tx, tx.tenantId);
  await requireAllowedClient(tx, { client, resource, redirectUri });
  const expiresAt = new Date(tx.now.getTime() + Math.min(seconds, GRANT_SECONDS) * 1000);
  await tx.run(sql`
    insert into tenant.grants (id, member_id, client_id, client_name, client_trusted, resource, redirect_uri,
      signed_in_at, sign_in_methods, created_at, expires_at)
    values (${id}, ${memberId}, ${client.id}, ${client.name}, ${client.trusted}, ${resource}, ${redirectUri},
      ${signIn.at}, ${signIn.methods}, ${tx.now}, ${expiresAt})`);
  await append(
    tx,
    { memberId, client },
    { type: "grant.created", subject: `countersign://grants/${id}`, data: { resource } },
  );
}

/** Ends a grant, or only a grant of `ownerId`. Says whether there was one to end. */
export async function revokeGrant(tx: WriteTx, by: Actor, id: string, ownerId?: string): Promise<boolean> {
  const revoked = await tx.run(sql`
    update tenant.grants set revoked_at = ${tx.now}
    where id = ${id} and revoked_at is null ${ownerId ? sql`and member_id = ${ownerId}` : NOTHING}`);
  if (revoked > 0) await append(tx, by, { type: "grant.revoked", subject: `countersign://grants/${id}` });
  return revoked > 0;
}

export async function isGrantLive(tx: Tx, id: string): Promise<boolean> {
  return Boolean(await tx.maybeOne(sql`select id from tenant.grants where id = ${id} and revoked_at is null`));
}

/** An admin sees every person's live grants, and any other member their own. Service accounts are listed as clients. */
export async function listGrants(tx: Tx, viewer: Principal, { cursor, limit }: PageRequest): Promise<Page<Grant>> {
  const list = `${tx.tenantId}/grants`;
  const before = readCursor(list, cursor, z.tuple([z.iso.datetime(), prose(100)]));
  const grants = await tx.all<Grant>(sql`
    select g.id, member_id, email, client_id, client_name, resource, created_at
    from tenant.grants g join tenant.members m on m.id = member_id
    where revoked_at is null and expires_at > now() and m.kind = 'person'
      ${can(viewer, "administer") ? NOTHING : sql`and member_id = ${viewer.memberId}`}
      ${before ? sql`and (created_at, g.id) < (${before[0]}, ${before[1]})` : NOTHING}
    order by created_at desc, g.id desc limit ${limit + 1}`);
  return pageOf(list, grants, limit, (grant) => [grant.createdAt, grant.id]);
}
