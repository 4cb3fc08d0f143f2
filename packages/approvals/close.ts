import { type Actor, isId, type Principal, Refusal, SYSTEM } from "#core";
import { type Sql, sql } from "#db";
import { append, type WriteTx } from "#ledger";
import { type Approval, approvalUri, columnsIn, findApproval, IS_OPEN } from "./approval.ts";

export const EXPIRY_JOB = "expire_approval";

type Ending = "rejected" | "withdrawn" | "expired" | "void";

/** Ends the open requests that match. The reason may be a person's words, so it stays out of the ledger. */
export async function close(tx: WriteTx, by: Actor, which: Sql, ending: Ending, reason?: string): Promise<Approval[]> {
  const closed = await tx.all<Approval>(sql`
    update tenant.approvals set state = ${ending}, reason = ${reason}, closed_at = ${tx.now}
    where ${which} and ${IS_OPEN} and (expires_at <= ${tx.now}) = ${ending === "expired"}
    returning ${columnsIn(tx)}`);
  for (const { id } of closed) await append(tx, by, { type: `approval.${ending}`, subject: approvalUri(id) });
  return closed;
}

export async function expireIfDue(tx: WriteTx, id: string): Promise<boolean> {
  return (await close(tx, SYSTEM, sql`id = ${id}`, "expired")).length > 0;
}

/** Voids every open request whose subject depends on something that has just changed. */
export async function voidWatchers(tx: WriteTx, by: Actor, changed: string, reason: string): Promise<void> {
  await close(tx, by, sql`${changed} = any(watches)`, "void", reason);
}

export async function withdraw(tx: WriteTx, by: Principal, id: string): Promise<void> {
  const own = sql`id = ${id} and requester_id = ${by.memberId}`;
  if (isId(id) && (await close(tx, by, own, "withdrawn")).length > 0) return;
  const approval = await findApproval(tx, id);
  if (approval?.requesterId !== by.memberId) throw new Refusal("not_found", "You have no such request.");
  throw new Refusal("approval_not_open", `This request is already ${approval.state}.`, { state: approval.state });
}

/** Spends an approval on an effect in the same transaction: both commit, or neither does. */
export async function spend<T extends object>(
  tx: WriteTx,
  by: Actor,
  { id, digest }: Approval,
  effect: () => Promise<T>,
  secrets: string[],
): Promise<T> {
  // First, so that the effect cannot void the very request that allows it.
  await tx.one(sql`
    update tenant.approvals set state = 'done', closed_at = ${tx.now}
    where id = ${id} and state = 'approved' and expires_at > ${tx.now} returning id`);
  await append(tx, by, { type: "approval.done", subject: approvalUri(id), data: { digest } });
  const result = await effect();
  await tx.one(
    sql`update tenant.approvals set result = ${result}::jsonb - ${secrets}::text[] where id = ${id} returning id`,
  );
  return result;
}
