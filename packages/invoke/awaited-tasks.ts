// A server may answer an approved call with a task. The replica that sent the call waits for its end, but may stop or
// run out of time first. So the task is stored, and a job can then still learn the call's outcome.
import type { Claim } from "#approvals";
import { TASK_RETRY_MS } from "#core";
import { enqueue, sql, type Tx } from "#db";

export const AWAIT_JOB = "await_upstream_task";

export interface AwaitedTask {
  claim: string;
  /** Its `TaskAddress`. */
  sealed: string;
  startedAt: Date;
}

export async function saveAwaited(tx: Tx, { id, approvalId }: Claim, sealed: string): Promise<void> {
  await tx.run(sql`
    insert into tenant.awaited_tasks (request_id, claim, sealed) values (${approvalId}, ${id}, ${sealed})`);
  await enqueue(tx, AWAIT_JOB, approvalId, { runAt: new Date(Date.now() + TASK_RETRY_MS) });
}

export function findAwaited(tx: Tx, requestId: string): Promise<AwaitedTask | undefined> {
  return tx.maybeOne(sql`select claim, sealed, started_at from tenant.awaited_tasks where request_id = ${requestId}`);
}

/** Whether the request's outcome may yet be learned from its server. */
export const isAwaited = async (tx: Tx, requestId: string): Promise<boolean> =>
  Boolean(await findAwaited(tx, requestId));

export async function forgetAwaited(tx: Tx, requestId: string): Promise<void> {
  await tx.run(sql`delete from tenant.awaited_tasks where request_id = ${requestId}`);
}
