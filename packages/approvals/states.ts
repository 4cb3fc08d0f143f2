// Every statement that changes a request is in this file, beside the ledger entry that records the change.
import { randomUUID } from "node:crypto";
import type { ApprovalState, LedgerEntry, LedgerEvent, LedgerEventType, RecordEventType } from "#api";
import { type Actor, digestOf, LEASE_SECONDS, REPORTS, SYSTEM, sha256 } from "#core";
import { cancelling, enqueue, NOTHING, type Sql, sql, type Tx } from "#db";
import { append, chainLength, type WriteTx } from "#ledger";
import { type Approval, approvalUri, columnsIn, IS_OPEN } from "./approval.ts";
import { conditionOf, type Selection } from "./find.ts";
import { isOutcome, issueReceipt, requireReceipt } from "./receipt.ts";
import type { Subject } from "./request.ts";

export const EXPIRY_JOB = "expire_approval";
export const RUN_JOB = "run_approved";
export const LEASE_JOB = "end_lease";
export const REMINDER_JOB = "remind";

/** The allowed changes of state, which the trigger `allowed_changes` enforces too. A new request is `pending`. */
export const NEXT_STATES: Record<ApprovalState, ApprovalState[]> = {
  pending: ["approved", "rejected", "withdrawn", "expired", "void", "unknown"],
  approved: ["running", "withdrawn", "expired", "void", "unknown"],
  running: ["done", "failed", "unknown", "approved"],
  unknown: ["done", "failed"],
  // Only a late success, after reviewers had resolved the request as failed.
  failed: ["done"],
  done: [],
  rejected: [],
  withdrawn: [],
  expired: [],
  void: [],
};

/** Updates the requests that match, and gives their ids. One that has ended loses the jobs that were scheduled for it. */
async function update(tx: Tx, values: Sql, condition: Sql): Promise<string[]> {
  const cancel = cancelling(tx, [EXPIRY_JOB, REMINDER_JOB, LEASE_JOB], sql`id`);
  const rows = await tx.all<{ id: string }>(sql`
    update tenant.approvals set ${values} where ${condition}
    returning id, case when state not in ('pending', 'approved', 'running') then ${cancel} end as cancelled`);
  return rows.map(({ id }) => id);
}

/** For a caller that holds the lock and has read the request's state. */
async function updateOne(tx: Tx, id: string, from: ApprovalState, values: Sql): Promise<void> {
  const [changed] = await update(tx, values, sql`id = ${id} and state = ${from}`);
  if (!changed) throw new Error(`Request ${id} is not ${from}`);
}

type StateEvent = LedgerEvent<Exclude<LedgerEventType & `approval.${string}`, RecordEventType>>;

/** Call it once the row is changed. An outcome gets its receipt here, and is recorded even if that cannot be signed. */
async function record(tx: WriteTx, by: Actor, id: string, event: StateEvent): Promise<void> {
  const entry = await append(tx, by, { ...event, subject: approvalUri(id) });
  if (isOutcome(entry)) await issueReceipt(tx, id, entry);
}

type NewRequest = Omit<
  Approval,
  "id" | "provider" | "state" | "reason" | "result" | "lateAnswer" | "createdAt" | "closedAt" | "ledgerSeq"
> &
  Pick<Subject, "watches"> & { listsEligible?: boolean | undefined };

/** Opens a request as `pending`. */
export async function open(tx: WriteTx, by: Actor, given: NewRequest): Promise<Approval> {
  const { command, digest, rule, eligible, expiresAt } = given;
  const approval = await tx.one<Approval>(sql`
    insert into tenant.approvals (id, state, command, requester_id, client, title, request, definition, digest,
      input_digest, permission, rule_name, rule, eligible, watches, requester_reason, created_at, expires_at, ledger_seq)
    values (${randomUUID()}, 'pending', ${command}, ${given.requesterId}, ${given.client}, ${given.title},
      ${given.request}, ${given.definition}, ${digest}, ${given.inputDigest}, ${given.permission}, ${given.ruleName},
      ${rule}, ${eligible}, ${given.watches}, ${given.requesterReason}, ${tx.now}, ${expiresAt}, ${chainLength(tx) + 1})
    returning ${columnsIn(tx)}`);
  const who = given.listsEligible ? { eligible } : { eligibleSha256: sha256(eligible.join(",")) };
  await record(tx, by, approval.id, { type: "approval.opened", data: { command, digest, rule, ...who } });
  await enqueue(tx, EXPIRY_JOB, approval.id, { runAt: expiresAt, isOnly: true });
  return approval;
}

/** An open request gets an earlier deadline, because its rule was tightened. */
export async function shorten(tx: WriteTx, by: Actor, { id, state }: Approval, expiresAt: Date): Promise<void> {
  await updateOne(tx, id, state, sql`expires_at = ${expiresAt}`);
  await record(tx, by, id, { type: "approval.shortened", data: { expiresAt: expiresAt.toISOString() } });
  await enqueue(tx, EXPIRY_JOB, id, { runAt: expiresAt, isOnly: true });
}

/** pending -> approved */
export async function approve(tx: WriteTx, by: Actor, { id, digest }: Approval, runNow: boolean): Promise<void> {
  await updateOne(tx, id, "pending", sql`state = 'approved'`);
  await record(tx, by, id, { type: "approval.approved", data: { digest } });
  if (runNow) await enqueue(tx, RUN_JOB, id);
}

/** pending or approved -> an ending in which nothing ran. The reason may be a person's words, so it stays out of the ledger. */
export async function close(
  tx: WriteTx,
  by: Actor,
  which: Selection,
  ending: "rejected" | "withdrawn" | "expired" | "void",
  reason?: string,
): Promise<boolean> {
  const closed = await update(
    tx,
    sql`state = ${ending}, reason = ${reason}, closed_at = ${tx.now}`,
    sql`${conditionOf(which)} and ${IS_OPEN} and (expires_at <= ${tx.now}) = ${ending === "expired"}`,
  );
  for (const id of closed) await record(tx, by, id, { type: `approval.${ending}` });
  return closed.length > 0;
}

export const expireIfDue = (tx: WriteTx, id: string): Promise<boolean> => close(tx, SYSTEM, { id }, "expired");

export const voidRequests = (tx: WriteTx, by: Actor, which: Selection, reason: string): Promise<boolean> =>
  close(tx, by, which, "void", reason);

/** Voids every open request whose subject depends on something that has just changed. */
export const voidWatchers = (tx: WriteTx, by: Actor, changed: string, reason: string): Promise<boolean> =>
  voidRequests(tx, by, { watching: changed }, reason);

/** approved -> running -> done, for an effect inside Postgres: the effect and the spending commit together. */
export async function spend<T extends object>(
  tx: WriteTx,
  by: Actor,
  { id, digest }: Approval,
  effect: () => Promise<T>,
  secrets: string[],
): Promise<T> {
  // The request is closed before the effect runs, or the effect could void it.
  await updateOne(tx, id, "approved", sql`state = 'running'`);
  await updateOne(tx, id, "running", sql`state = 'done', closed_at = ${tx.now}`);
  const entry = await append(tx, by, { type: "approval.done", subject: approvalUri(id), data: { digest } });
  const result = await effect();
  await updateOne(tx, id, "done", sql`result = ${result}::jsonb - ${secrets}::text[]`);
  await requireReceipt(tx, id, entry);
  return result;
}

/** One attempt to send an approved call to a service. */
export interface Claim {
  id: string;
  approvalId: string;
}

const LEASE_END = sql`clock_timestamp() + make_interval(secs => ${LEASE_SECONDS})`;

/** approved -> running, for a call to a service. This commits before anything is sent, so nothing is sent twice. */
export async function claim(tx: WriteTx, by: Actor, { id, digest }: Approval, claimId: string): Promise<void> {
  await updateOne(tx, id, "approved", sql`state = 'running', claim = ${claimId}, lease_until = ${LEASE_END}`);
  await record(tx, by, id, { type: "approval.running", data: { digest } });
  await enqueue(tx, LEASE_JOB, id, { runAt: new Date(tx.now.getTime() + LEASE_SECONDS * 1000), isOnly: true });
}

export async function renewLease(tx: Tx, { id, approvalId }: Claim): Promise<void> {
  const held = sql`id = ${approvalId} and claim = ${id} and state = 'running' and lease_until > clock_timestamp()`;
  await update(tx, sql`lease_until = ${LEASE_END}`, held);
}

/** running -> unknown */
async function lose(tx: WriteTx, by: Actor, condition: Sql, reason: string): Promise<void> {
  const values = sql`state = 'unknown', reason = ${reason}, closed_at = ${tx.now}, lease_until = null`;
  for (const id of await update(tx, values, sql`state = 'running' and ${condition}`)) {
    REPORTS.outcomeLost.publish("approved");
    await record(tx, by, id, { type: "approval.unknown" });
  }
}

const SILENCE = `Nothing was heard of the call for ${LEASE_SECONDS} seconds: the gateway stopped, or could not write to its database.`;

/** If a running call's lease has ended, records its outcome as unknown. Otherwise checks again when the lease ends. */
export async function endLeaseIfDue(tx: WriteTx, id: string): Promise<void> {
  const running = await tx.maybeOne<{ leaseUntil: Date }>(
    sql`select lease_until from tenant.approvals where id = ${id} and state = 'running'`,
  );
  if (running && running.leaseUntil > tx.now)
    await enqueue(tx, LEASE_JOB, id, { runAt: running.leaseUntil, isOnly: true });
  else if (running) await lose(tx, SYSTEM, sql`id = ${id}`, SILENCE);
}

/** How a claimed call ended. `not sent` needs proof that the service did nothing. */
export type CallEnding =
  { outcome: "done" | "failed"; result: object } | { outcome: "unknown"; reason: string } | { outcome: "not sent" };

/** Records how a claimed call ended. It touches only that claim, and is idempotent. */
export async function endClaim(tx: WriteTx, by: Actor, claim: Claim, ending: CallEnding): Promise<void> {
  if (ending.outcome === "not sent") return release(tx, by, claim);
  if (ending.outcome === "unknown")
    return lose(tx, by, sql`id = ${claim.approvalId} and claim = ${claim.id}`, ending.reason);
  return recordAnswer(tx, by, claim, ending.outcome, ending.result);
}

/** running -> approved. After the lease has ended, people may have seen `unknown`, so the request fails instead. */
async function release(tx: WriteTx, by: Actor, { id: claimId, approvalId: id }: Claim): Promise<void> {
  const own = sql`id = ${id} and claim = ${claimId}`;
  const [returned] = await update(
    tx,
    sql`state = 'approved', claim = null, lease_until = null`,
    sql`${own} and state = 'running' and lease_until > ${tx.now}`,
  );
  if (returned) return record(tx, by, id, { type: "approval.not_sent" });
  const [failed] = await update(
    tx,
    sql`state = 'failed', reason = 'The call was never sent.', closed_at = ${tx.now}, lease_until = null`,
    sql`${own} and state in ('running', 'unknown')`,
  );
  if (failed) await record(tx, by, id, { type: "approval.failed" });
}

/** running or unknown -> done or failed. An answer after a resolution is kept, and a success corrects `failed`. */
async function recordAnswer(
  tx: WriteTx,
  by: Actor,
  { id: claimId, approvalId: id }: Claim,
  outcome: "done" | "failed",
  result: object,
): Promise<void> {
  // `after-restore` clears claims, so a request with no claim still accepts the answer of a call that was running.
  const request = await tx.maybeOne<Pick<Approval, "state" | "command" | "inputDigest">>(sql`
    select state, command, input_digest from tenant.approvals
    where id = ${id} and result is null and coalesce(claim = ${claimId}, state in ('unknown', 'done', 'failed'))`);
  if (!request) return;
  const { state, command, inputDigest } = request;
  const data = { result: digestOf(result) };
  if (state === "running" || state === "unknown") {
    const values = sql`state = ${outcome}, result = ${result}, reason = null, closed_at = ${tx.now}, lease_until = null`;
    await updateOne(tx, id, state, values);
    return record(tx, by, id, { type: `approval.${outcome}`, data });
  }
  const corrects = state === "failed" && outcome === "done";
  const correction = corrects ? sql`, state = 'done', closed_at = ${tx.now}` : NOTHING;
  await updateOne(tx, id, state, sql`result = ${result}, late_answer = ${outcome}, reason = null ${correction}`);
  const type = corrects ? "approval.corrected" : "approval.answered_late";
  await record(tx, by, id, { type, data: { ...data, outcome, resolvedAs: state } });
  // Void the open requests for the same call: they were made in the belief that it had not run.
  if (corrects)
    await voidRequests(tx, by, { command, inputDigest }, `The same call did run after all, as request ${id}.`);
}

/** unknown -> done or failed. `settle` appends the resolution, whose entry records the change. */
export async function resolveAs(
  tx: WriteTx,
  id: string,
  outcome: "done" | "failed",
  settle: () => Promise<LedgerEntry>,
): Promise<void> {
  await updateOne(tx, id, "unknown", sql`state = ${outcome}, closed_at = ${tx.now}`);
  await requireReceipt(tx, id, await settle());
}

const RESTORED =
  "The database was restored from a backup in which this request was open. It may have been approved and run since.";

/**
 * pending, approved or running -> unknown. A request that was open in a restored backup may have run since, even one
 * that is now past its deadline. Gives the number of requests changed.
 */
export async function loseOpenRequests(tx: WriteTx, by: Actor): Promise<number> {
  const lost = await update(
    tx,
    sql`state = 'unknown', reason = ${RESTORED}, closed_at = ${tx.now}, claim = null, lease_until = null`,
    sql`${IS_OPEN} or state = 'running'`,
  );
  for (const id of lost) await record(tx, by, id, { type: "approval.unknown", data: { cause: "restore" } });
  return lost.length;
}
