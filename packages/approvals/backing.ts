import { type Actor, rolesWith } from "#core";
import { sql, type Tx } from "#db";
import type { WriteTx } from "#ledger";
import { type Approval, IS_OPEN, selectApprovals } from "./approval.ts";
import { close } from "./close.ts";
import { decisionsOf } from "./decisions.ts";
import { approversNow } from "./rules.ts";

/** Why the people behind an open request no longer carry it, if they do not. Always read from the database. */
async function lostBacking(tx: Tx, approval: Approval): Promise<string | undefined> {
  const requester = await tx.maybeOne(sql`
    select id from tenant.members
    where id = ${approval.requesterId} and removed_at is null and roles && ${rolesWith("write")}`);
  if (!requester) return "Its requester left, or may no longer ask for it.";

  const eligible = (await approversNow(tx)).filter((id) => approval.eligible.includes(id));
  const approvals = (await decisionsOf(tx, approval.id)).filter(
    ({ decision, digest }) => decision === "approve" && digest === approval.digest,
  );
  if (approvals.some(({ memberId }) => !eligible.includes(memberId))) {
    return "A person who approved it left, or may no longer approve.";
  }
  if (approval.state === "approved" && approvals.length < approval.rule.quorum) {
    return "It does not have the approvals that the rule asks for.";
  }
  if (eligible.length < approval.rule.quorum) return "Too few of the people who could approve it remain.";
  return undefined;
}

/** Says whether the request was voided. */
export async function voidIfUnbacked(tx: WriteTx, by: Actor, approval: Approval): Promise<boolean> {
  const reason = await lostBacking(tx, approval);
  if (reason) await close(tx, by, sql`id = ${approval.id}`, "void", reason);
  return reason !== undefined;
}

/** For after a change of members. Rights that come back later do not revive a request. */
export async function voidUnbacked(tx: WriteTx, by: Actor): Promise<void> {
  for (const approval of await selectApprovals(tx, sql`where ${IS_OPEN}`)) await voidIfUnbacked(tx, by, approval);
}
