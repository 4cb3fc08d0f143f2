import type { Me } from "#api";
import { addPasskey, dualControlIsOn, enrolPasskey, listPasskeys, removePasskey } from "#approvals";
import type { Command } from "#catalog";
import { can, type Principal, Refusal } from "#core";
import type { Tx } from "#db";
import { type Audiences, revokeGrant, signInWayOf, tenantById, tenantOfClient } from "#identity";
import { routeCommand } from "#invoke";

/** What a member changes about their own sign-in. */
export const accountRouteCommands = (passkeyOrigin: string): Command[] => [
  routeCommand("PUT /me/passkey", "add a passkey", (_by, { body }, { write }) =>
    write((tx, member) => enrolPasskey(tx, member, passkeyOrigin, body)),
  ),
  routeCommand("POST /me/passkeys", "add a passkey", (_by, { body }, { write }) =>
    write((tx, member) => addPasskey(tx, member, passkeyOrigin, body)),
  ),
  routeCommand("POST /me/passkeys/:id/removal", "remove a passkey", (_by, { params, body }, { write }) =>
    write((tx, member) => removePasskey(tx, member, passkeyOrigin, params.id, body.signature)),
  ),
  routeCommand("DELETE /grants/:id", "revoke a grant", async (by, { params: { id } }, { write }) => {
    if (tenantOfClient(id)) throw new Refusal("conflict", "That is a service account's. Delete its client instead.");
    const revoked = await write((tx, member) =>
      revokeGrant(tx, by, id, can(member, "administer") && by.client.trusted ? undefined : by.memberId),
    );
    if (!revoked) throw new Refusal("not_found", "There is no such grant, or it is not yours to revoke.");
  }),
];

export async function viewMe(tx: Tx, by: Principal, audiences: Audiences): Promise<Me> {
  const { memberId: id, email, name, roles, scopes, grantId } = by;
  const tenant = {
    ...(await tenantById(tx, by.tenantId)),
    mcp: audiences.mcp(by.tenantSlug).url,
    dualControl: await dualControlIsOn(tx),
  };
  const [oldest] = await listPasskeys(tx, id);
  return {
    id,
    email,
    name,
    roles: [...roles],
    scopes: [...scopes],
    grantId,
    signIn: await signInWayOf(tx, id),
    passkey: oldest ? { enrolledAt: oldest.enrolledAt } : null,
    passkeyOrigin: audiences.passkeyOrigin,
    tenant,
  };
}
