import { type Actor, rolesWith } from "#core";
import { sql } from "#db";
import type { WriteTx } from "#ledger";
import type { Approval } from "./approval.ts";
import { approveIfQuorate } from "./decide.ts";
import { decisionsOf } from "./decisions.ts";
import { openRequests } from "./find.ts";
import { shorten, voidRequests } from "./states.ts";
import { termsOf } from "./terms.ts";

/** Why an open request is no longer valid under today's members and rule, if it is not. It reads no cache. */
async function reasonToVoid(tx: WriteTx, approval: Approval): Promise<string | undefined> {
  const requester = await tx.maybeOne(sql`
    select id from tenant.members
    where id = ${approval.requesterId} and removed_at is null and roles && ${rolesWith(approval.permission)}`);
  if (!requester) return "Its requester left, or may no longer ask for it.";

  const { approvers, quorum, requirePasskey, expiresAt } = await termsOf(tx, approval);
  const approvals = (await decisionsOf(tx, approval.id)).filter(
    ({ decision, digest }) => decision === "approve" && digest === approval.digest,
  );
  if (approvals.some(({ memberId }) => !approvers.includes(memberId))) {
    return "A person who approved it left, or may no longer approve.";
  }
  if (requirePasskey && approvals.some(({ passkey }) => !passkey)) {
    return "The rule now asks for a passkey, and an approval was given without one.";
  }
  if (approval.state === "approved" && approvals.length < quorum) {
    return "It does not have the approvals that the rule asks for.";
  }
  if (approvers.length < quorum) return "Too few of the people who could approve it remain.";
  if (expiresAt <= tx.now) return "It is older than the rule now allows.";
  return undefined;
}

/** Says whether the request was voided. */
export async function voidIfInvalid(tx: WriteTx, by: Actor, approval: Approval): Promise<boolean> {
  const reason = await reasonToVoid(tx, approval);
  if (reason) await voidRequests(tx, by, { id: approval.id }, reason);
  return reason !== undefined;
}

/** Rechecks every open request after a change of members, groups or rules. A voided request stays void. */
export async function revalidateOpenRequests(tx: WriteTx, by: Actor): Promise<void> {
  for (const approval of await openRequests(tx)) {
    if (await voidIfInvalid(tx, by, approval)) continue;
    const { id, state } = approval;
    const terms = await termsOf(tx, approval);
    if (terms.expiresAt < approval.expiresAt) await shorten(tx, by, approval, terms.expiresAt);
    // A quorum that was raised and lowered again may now be met with no further decision.
    if (state === "pending") await approveIfQuorate(tx, by, approval, terms, (await decisionsOf(tx, id)).length);
  }
}
