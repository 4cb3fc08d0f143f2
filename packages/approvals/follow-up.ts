// A request that ended without its effect is its requester's to follow up, until they ask again or dismiss it.
import { UNFULFILLED_STATES } from "#api";
import { INBOX_FOLLOW_UP_DAYS, type Principal, Refusal } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { approvalUri, stateIn } from "./approval.ts";
import { findApproval } from "./find.ts";

/** Commands whose input changes when the work is mended, each with the facts of its subject that stay the same. */
export const SAME_WORK: Record<string, string[]> = {
  file_compliance_pack: ["period", "kind", "title"],
  enable_motion: ["name"],
};

/**
 * The `ledger_seq` of each request that took the place of the row `approvals`: one for the same work that its requester
 * opened later, or that anyone carried out later.
 */
const SUCCESSORS = ((): Sql => {
  const later = sql`
    select later.ledger_seq from tenant.approvals later
    where later.command = approvals.command and later.id <> approvals.id
      and (later.requester_id = approvals.requester_id and later.ledger_seq > approvals.ledger_seq
        or later.state = 'done' and later.closed_at >= coalesce(approvals.closed_at, approvals.expires_at))`;
  const facts = sql`(${SAME_WORK}::jsonb -> approvals.command)`;
  // Two selects, so that the first can use the index on the input.
  return sql`${later} and later.input_digest = approvals.input_digest
    union all
    ${later} and ${facts} is not null
      and not exists (select from jsonb_array_elements_text(${facts}) fact
        where later.request -> 'subject' -> fact is distinct from approvals.request -> 'subject' -> fact)`;
})();

/** A condition on `tenant.approvals`: the requests that took this one's place. */
export const succeeds = (id: string): Sql => sql`
  ledger_seq in (select successor.ledger_seq from tenant.approvals, lateral (${SUCCESSORS}) successor where id = ${id})`;

/** A condition on `tenant.approvals`. Whoever withdrew a request knows of it, and a motion's step is its run's matter. */
export const awaitsFollowUp = (tx: Tx, by: Principal): Sql => sql`(
  requester_id = ${by.memberId} and ${stateIn(tx)} = any(${UNFULFILLED_STATES}) and state <> 'withdrawn'
  and coalesce(closed_at, expires_at) > now() - make_interval(days => ${INBOX_FOLLOW_UP_DAYS})
  and not request ? 'motion'
  and not exists (select from tenant.dismissals where approval_id = approvals.id)
  and not exists (${SUCCESSORS}))`;

/** Takes a request off its requester's inbox. Doing so twice is doing it once. */
export async function dismiss(tx: WriteTx, by: Principal, id: string): Promise<void> {
  const approval = await findApproval(tx, id);
  if (approval?.requesterId !== by.memberId) throw new Refusal("not_found", "You have no such request.");
  if (!UNFULFILLED_STATES.includes(approval.state)) {
    throw new Refusal(
      "conflict",
      `This request is ${approval.state}. Only one that ended without its effect can be dismissed.`,
    );
  }
  const added = await tx.run(sql`insert into tenant.dismissals (approval_id) values (${id}) on conflict do nothing`);
  if (added > 0) await append(tx, by, { type: "approval.dismissed", subject: approvalUri(approval.id) });
}
