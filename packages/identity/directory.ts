// A tenant's directory acts as a service account that has the tenant's own id. No list of members shows it, so nobody
// can remove it or give it a role, and only a SCIM token, at the SCIM endpoint, signs in as it.
import { randomBytes, randomUUID } from "node:crypto";
import type { ScimToken } from "#api";
import {
  GRANT_SECONDS,
  MAX_SCIM_TOKENS,
  memberUri,
  type Principal,
  Refusal,
  type Role,
  SYSTEM,
  serviceAddress,
  sha256,
} from "#core";
import { sql, type Tx } from "#db";
import { append, chainLength, type WriteTx } from "#ledger";
import { TENANT_SLUG } from "./audiences.ts";
import { recordGrant, revokeGrant } from "./grants.ts";
import type { IdentityStore } from "./store.ts";
import { refuseIfSuspended } from "./suspension.ts";
import { findTenant, tenantById } from "./tenants.ts";
import type { Tokens } from "./tokens.ts";

const NAME = "Directory";
/** A requester needs some role, and this is the one that changes nothing. */
const ROLES: Role[] = ["auditor"];

const tokenUri = (id: string): string => `countersign://scim-tokens/${id}`;

async function ensureAccount(tx: WriteTx): Promise<void> {
  const id = tx.tenantId;
  const added = await tx.run(sql`
    insert into tenant.members (id, kind, email, name, roles, joined_at)
    values (${id}, 'service', ${serviceAddress(id)}, ${NAME}, ${ROLES}, ${tx.now}) on conflict do nothing`);
  if (added > 0)
    await append(tx, SYSTEM, {
      type: "member.joined",
      subject: memberUri(id),
      data: { roles: ROLES, kind: "service" },
    });
}

/** The requester of the changes that SCIM or the identity provider makes to a team, for use in this transaction. */
export async function directoryRequester(tx: WriteTx): Promise<Principal> {
  await ensureAccount(tx);
  const { tenantId, now } = tx;
  return {
    ...{ tenantId, tenantSlug: (await tenantById(tx, tenantId)).slug, memberId: tenantId, kind: "service" },
    ...{ name: NAME, email: serviceAddress(tenantId), roles: ROLES, groups: [] },
    ...{ grantId: "", scopes: [], expiresAt: now, signIn: { at: now, methods: [] } },
    client: { id: "countersign-worker", name: "Countersign", trusted: false },
    head: { seq: chainLength(tx), hash: "", state: "" },
  } as unknown as Principal;
}

export function listScimTokens(tx: Tx): Promise<ScimToken[]> {
  return tx.all(sql`
    select id, name, created_by, t.created_at from tenant.scim_tokens t join tenant.grants using (id)
    where revoked_at is null order by t.created_at`);
}

/** Everyone who was ever shown a SCIM token, and so may have sent what the directory seems to ask for. */
export async function scimTokenMakers(tx: Tx): Promise<string[]> {
  const makers = await tx.all<{ id: string }>(sql`select distinct created_by as id from tenant.scim_tokens`);
  return makers.map(({ id }) => id);
}

export async function createScimToken(
  tx: WriteTx,
  by: Principal,
  name: string,
): Promise<{ id: string; token: string }> {
  if ((await listScimTokens(tx)).length >= MAX_SCIM_TOKENS)
    throw new Refusal("conflict", `A tenant can have at most ${MAX_SCIM_TOKENS} SCIM tokens. Revoke one first.`);
  const [id, token] = [randomUUID(), `cs_scim_${randomBytes(32).toString("base64url")}`];
  await ensureAccount(tx);
  await tx.run(sql`
    insert into tenant.scim_tokens (id, name, secret_hash, created_by, created_at)
    values (${id}, ${name}, ${sha256(token)}, ${by.memberId}, ${tx.now})`);
  await append(tx, by, { type: "scim_token.created", subject: tokenUri(id) });
  await recordGrant(tx, {
    id,
    memberId: tx.tenantId,
    client: { id: `${tx.tenantId}.${id}`, name, trusted: false },
    resource: "scim",
    signIn: { at: tx.now, methods: ["scim_token"] },
    seconds: GRANT_SECONDS,
  });
  return { id, token };
}

export async function revokeScimToken(tx: WriteTx, by: Principal, id: string): Promise<void> {
  if (!(await revokeGrant(tx, by, id, tx.tenantId))) throw new Refusal("not_found", "There is no such SCIM token.");
  await append(tx, by, { type: "scim_token.revoked", subject: tokenUri(id) });
}

/** The directory, if this is one of the tenant's SCIM tokens. The refusal does not say whether the tenant exists. */
export async function authenticateScim(
  { db, ledger, tokens }: IdentityStore & { tokens: Tokens },
  slug: string,
  token: string,
): Promise<Principal> {
  const tenantId = TENANT_SLUG.test(slug) && (await findTenant(db.directory, slug))?.id;
  if (tenantId) {
    const found = await ledger.read(tenantId, (tx) =>
      tx.maybeOne<{ id: string }>(sql`select id from tenant.scim_tokens where secret_hash = ${sha256(token)}`),
    );
    const by = found && (await tokens.recheck({ tenantId, grantId: found.id, scopes: [], expiresAt: new Date() }));
    if (by) return by;
    if (found) await refuseIfSuspended(db.directory, tenantId);
  }
  throw new Refusal("unauthenticated", "This needs one of this organisation's SCIM tokens, as a bearer token.");
}
