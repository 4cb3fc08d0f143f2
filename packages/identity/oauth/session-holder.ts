import type { Session } from "oidc-provider";
import { hasLapsed } from "../federation/methods.ts";
import { findMember, type Member } from "../members.ts";
import { signInResetAt } from "../resets.ts";
import { parseAccountId } from "../sign-in.ts";
import type { IdentityStore } from "../store.ts";
import { isSuspended } from "../suspension.ts";
import { type Tenant, tenantById } from "../tenants.ts";

export interface SessionHolder {
  member: Member;
  tenant: Tenant;
}

/** The member whose session this is, unless they would be asked to sign in again. */
export async function sessionHolder(
  { ledger }: IdentityStore,
  { accountId, loginTs = 0 }: Session,
): Promise<SessionHolder | undefined> {
  if (!accountId) return undefined;
  const { tenantId, memberId } = parseAccountId(accountId);
  return ledger.read(tenantId, async (tx) => {
    const member = await findMember(tx, memberId);
    if (!member || (await isSuspended(tx, tenantId)) || (await hasLapsed(tx, memberId))) return undefined;
    return loginTs < (await signInResetAt(tx, memberId))
      ? undefined
      : { member, tenant: await tenantById(tx, tenantId) };
  });
}
