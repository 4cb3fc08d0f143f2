import type { Job } from "graphile-worker";
import { holderOf } from "./job-shares.ts";
import { type Sql, sql } from "./sql.ts";
import type { Queries, Tx } from "./transaction.ts";

/** The queue is outside the tenant boundary, so a job holds ids and nothing else. */
export interface JobPayload {
  tenantId: string;
  id: string;
}

export interface JobOptions {
  runAt?: Date;
  /** Jobs of one queue run one at a time, and after those of no queue. */
  queue?: string | undefined;
  /** The job replaces a waiting one with the same task and id, and `cancelling` can remove it. */
  isOnly?: boolean;
}

const keyOf = (tenantId: string, task: Sql, id: Sql): Sql => sql`concat_ws(' ', ${tenantId}::text, ${task}, ${id})`;

function adding(task: string, payload: JobPayload, { runAt, queue, isOnly }: JobOptions): Sql {
  const key = isOnly ? keyOf(payload.tenantId, sql`${task}::text`, sql`${payload.id}::text`) : null;
  return sql`graphile_worker.add_job(${task}, ${JSON.stringify(payload)}::json, queue_name => ${queue},
    run_at => ${runAt}, priority => ${queue ? 1 : 0}, job_key => ${key}, flags => ${[holderOf(payload.tenantId, queue)]})`;
}

/** Adds a job in the caller's transaction: it exists if, and only if, the change that needs it does. */
export async function enqueue(tx: Tx, task: string, id: string, options: JobOptions = {}): Promise<void> {
  await tx.run(sql`select from ${adding(task, { tenantId: tx.tenantId, id }, options)}`);
}

/** An SQL expression that removes the jobs of these tasks that were added for an id with `isOnly`. */
export const cancelling = (tx: Tx, tasks: string[], id: Sql): Sql => sql`(
  select count(graphile_worker.remove_job(${keyOf(tx.tenantId, sql`task`, id)})) from unnest(${tasks}::text[]) task)`;

/** Thrown by a task that cannot begin yet. Its job runs again at that time, and has used no attempt. */
export class Postponed extends Error {
  constructor(readonly until: Date) {
    super("The job is postponed.");
  }
}

/** graphile-worker cannot hand a running job back, so this adds its twin, with the attempts that were made before. */
export async function putBack(directory: Queries, job: Job, options: JobOptions): Promise<void> {
  await directory.run(sql`
    select from ${adding(job.task_identifier, job.payload as JobPayload, options)} twin,
      graphile_worker.reschedule_jobs(array[twin.id], attempts => ${job.attempts - 1})`);
}
