import { type Principal, Refusal } from "#core";
import { isAtHead, type Ledger, type WriteTx } from "#ledger";
import { isGrantLive } from "./grants.ts";
import { findMember } from "./members.ts";
import { refuseIfSuspended } from "./suspension.ts";

/** Runs one member's change under the tenant's lock. `invoke` hands it to the commands that need it. */
export type MemberWrite = <T>(work: (tx: WriteTx, member: Principal) => Promise<T>) => Promise<T>;

/** Checking the grant is enough: a reset, a removal and a loss of access at an identity provider each revoke it. */
async function recheck(tx: WriteTx, by: Principal): Promise<Principal> {
  if (isAtHead(tx, by.head)) return by;
  await refuseIfSuspended(tx, by.tenantId);
  const member = await findMember(tx, by.memberId);
  // A job acts for a member with no grant.
  if (!member || (by.grantId !== "" && !(await isGrantLive(tx, by.grantId)))) {
    throw new Refusal("unauthenticated", "Nothing was changed: your access ended while this was under way.");
  }
  return member.roles.join() === by.roles.join() ? by : { ...by, roles: member.roles };
}

/**
 * Runs a member's change under the tenant's lock. The token was checked when the request began, which may be minutes
 * ago, so `work` runs only if the member and their grant are still valid, and it gets the member's current roles.
 */
export function writeAs<T>(
  ledger: Ledger,
  by: Principal,
  work: (tx: WriteTx, member: Principal) => Promise<T>,
): Promise<T> {
  return ledger.write(by.tenantId, async (tx) => work(tx, await recheck(tx, by)));
}
