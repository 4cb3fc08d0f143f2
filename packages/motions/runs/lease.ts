import { randomUUID } from "node:crypto";
import { LEASE_SECONDS, RUN_RETENTION_SECONDS } from "#core";
import { type Database, enqueue, sql, type Tx } from "#db";
import { RUN_MOTION_JOB } from "./start.ts";

export const WATCH_RUN_JOB = "watch_motion_run";

const UNTIL = sql`clock_timestamp() + make_interval(secs => ${LEASE_SECONDS})`;

/** A run that one worker holds. */
export interface LeasedRun {
  id: string;
  name: string;
  version: number;
  trigger: string;
  attempts: number;
  createdAt: Date;
  retriedAt: Date | null;
  lease: string;
}

/** Another worker has the run now, or it was cancelled. */
export class LeaseLost extends Error {}

export async function takeRun(tx: Tx, id: string): Promise<LeasedRun | undefined> {
  const held = await tx.maybeOne<LeasedRun & { leaseUntil: Date }>(sql`
    update tenant.motion_runs set state = 'running', lease = ${randomUUID()}, lease_until = ${UNTIL}, ended_at = null
    where id = ${id} and (state in ('queued', 'waiting', 'unknown') or state = 'running' and lease_until <= clock_timestamp())
    returning id, name, version, trigger, attempts, created_at, retried_at, lease, lease_until`);
  if (held) await enqueue(tx, WATCH_RUN_JOB, `${id} ${held.lease}`, { runAt: held.leaseUntil });
  return held;
}

/** Renews the lease, and locks the run until the transaction ends. A worker calls this before each of its writes. */
export async function keepRun(tx: Tx, { id, lease }: LeasedRun): Promise<void> {
  const kept = await tx.run(
    sql`update tenant.motion_runs set lease_until = ${UNTIL} where id = ${id} and lease = ${lease}`,
  );
  if (kept === 0) throw new LeaseLost();
}

/** The job that recovers from a dead worker: once that worker's lease has ended, it hands the run to another. */
export function watchRun(db: Database, tenantId: string, job: string): Promise<void> {
  const [id = "", lease] = job.split(" ");
  return db.withTenant(tenantId, "write", async (tx) => {
    const run = await tx.maybeOne<{ leaseUntil: Date; ended: boolean }>(sql`
      select lease_until, lease_until <= clock_timestamp() as ended from tenant.motion_runs where id = ${id} and lease = ${lease}`);
    if (run?.ended) await enqueue(tx, RUN_MOTION_JOB, id);
    else if (run) await enqueue(tx, WATCH_RUN_JOB, job, { runAt: run.leaseUntil });
  });
}

/** Deletes old runs, except those with an unknown outcome, which someone must still check. */
export async function sweepRuns(tx: Tx): Promise<void> {
  await tx.run(sql`
    delete from tenant.motion_runs where state in ('done', 'failed', 'cancelled') and ended_at < now() - make_interval(secs => ${RUN_RETENTION_SECONDS})`);
}
