import { setTimeout as delay } from "node:timers/promises";
import { Logger, makeWorkerUtils } from "graphile-worker";
import { FAILED_JOB_RETENTION_SECONDS, SWEEP_BATCH_ROWS } from "#core";
import { isLockTimeout } from "./database.ts";
import { openPool } from "./pool.ts";
import { sql } from "./sql.ts";
import type { Queries, Tx } from "./transaction.ts";

/** A job that succeeds is deleted at once. This deletes a batch of those that used up their attempts, and gives its size. */
export function sweepFailedJobs(queries: Queries): Promise<number> {
  return queries.run(sql`
    select from graphile_worker.complete_jobs(array(
      select id from graphile_worker.jobs
      where attempts >= max_attempts and locked_at is null
        and updated_at < now() - make_interval(secs => ${FAILED_JOB_RETENTION_SECONDS})
      limit ${SWEEP_BATCH_ROWS}))`);
}

/** Deletes a tenant's jobs. One that is running cannot be deleted; it leaves the queue as any job does. */
export async function eraseJobs(tx: Tx): Promise<void> {
  // The view of the jobs has no payloads. `reschedule_jobs` returns them, and the rollback undoes what it touched.
  await tx.run(sql`savepoint reading_payloads`);
  const jobs = await tx.all<{ id: number }>(sql`
    select id from graphile_worker.reschedule_jobs(array(select id from graphile_worker.jobs))
    where payload ->> 'tenantId' = ${tx.tenantId}`);
  await tx.run(sql`rollback to savepoint reading_payloads`);
  await tx.run(sql`select from graphile_worker.complete_jobs(${jobs.map(({ id }) => id)}::bigint[])`);
}

const LOCK_ATTEMPTS = 20;
/** Well under Postgres's `deadlock_timeout`, so that in a deadlock we give way, and not a member's write. */
const LOCK_WAIT_MS = 200;

/** Deletes the queues that have no job, since their names hold tenant ids. Says whether it got the lock to do so. */
export async function dropEmptyQueues(ownerUrl: string): Promise<boolean> {
  // With one connection, the library's statement runs inside our transaction.
  const pgPool = openPool({ connectionString: ownerUrl, max: 1 });
  try {
    const utils = await makeWorkerUtils({ pgPool, logger: new Logger(() => () => {}) });
    for (let attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
      try {
        // Without the lock, a job that is being added could lose its queue, and would never run.
        await pgPool.query(`begin; set local lock_timeout = ${LOCK_WAIT_MS}; lock graphile_worker.jobs in share mode`);
      } catch (error) {
        if (!isLockTimeout(error)) throw error;
        // The pool has closed the connection that failed, which ended the transaction.
        await delay(LOCK_WAIT_MS);
        continue;
      }
      await utils.cleanup({ tasks: ["GC_JOB_QUEUES"] });
      await pgPool.query("commit");
      return true;
    }
    return false;
  } finally {
    await pgPool.end();
  }
}
