import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { WorkerEventMap } from "graphile-worker";
import type pg from "pg";
import type { Logger } from "pino";
import { JOB_POLL_MS, POOLED_JOB_POLL_MS } from "#core";

const NOTIFICATION_WAIT_MS = 1_000;

/** Whether one connection hears what another sends with NOTIFY. Behind a transaction pooler it does not. */
async function hearsNotifications(pool: pg.Pool): Promise<boolean> {
  const listener = await pool.connect();
  let heard = false;
  listener.once("notification", () => {
    heard = true;
  });
  try {
    await listener.query("listen countersign_probe");
    await pool.query("notify countersign_probe");
    if (!heard)
      await once(listener, "notification", { signal: AbortSignal.timeout(NOTIFICATION_WAIT_MS) }).catch(() => {});
    return heard;
  } finally {
    // Closed rather than reused, because it is still listening.
    listener.release(true);
  }
}

/** How often an idle worker looks for a job. One that also hears of new jobs by LISTEN can look less often. */
export async function pollInterval(pool: pg.Pool, log: Logger): Promise<number> {
  if (await hearsNotifications(pool)) return JOB_POLL_MS;
  log.info({ ms: POOLED_JOB_POLL_MS }, "Postgres is behind a pooler, so the job queue is polled more often");
  return POOLED_JOB_POLL_MS;
}

/**
 * A worker that ends a job of a named queue looks for another before that queue is unlocked, finds none, and sleeps
 * until its next poll. This wakes one as soon as the job's end is recorded.
 */
export async function wakeForNext(pool: pg.Pool, { job, worker }: WorkerEventMap["job:complete"]): Promise<void> {
  if (job.job_queue_id === null) return;
  for (let ms = 2; ms < JOB_POLL_MS; ms *= 2) {
    await delay(ms, undefined, { ref: false });
    const held = await pool.query("select from graphile_worker.jobs where id = $1 and locked_at is not null", [job.id]);
    if (held.rowCount === 0) return worker.workerPool.nudge(1);
  }
}
