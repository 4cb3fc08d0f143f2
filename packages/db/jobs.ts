import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { type JobHelpers, Logger, parseCronItems, type RunnerOptions, run, type WorkerEvents } from "graphile-worker";
import type pg from "pg";
import type { Logger as Log } from "pino";
import { JOB_WORKERS, STALE_JOB_SECONDS } from "#core";
import { type Database, isUnavailable } from "./database.ts";
import { pollInterval, wakeForNext } from "./job-poll.ts";
import { type JobPayload, Postponed, putBack } from "./job-queue.ts";
import { holderOf, JobShares } from "./job-shares.ts";
import { ignoringSecondReleases, openWatchedPool } from "./pool.ts";
import { sql } from "./sql.ts";

export interface JobHandlers {
  /** Each may run more than once, and must end well within STALE_JOB_SECONDS. One that throws is retried for three days. */
  tasks: Record<string, (payload: JobPayload) => Promise<void>>;
  /** Called before each task. If it gives false, the task is skipped and the job counts as done. */
  admit?: (task: string, payload: JobPayload, queue: string | undefined) => Promise<boolean>;
  /** Run once an hour by one replica. */
  hourly: () => Promise<void>;
}

export interface Jobs {
  stop(): Promise<void>;
}

/** graphile-worker would leave a killed replica's jobs locked for four hours. */
function releaseStaleJobs(db: Database): Promise<number> {
  return db.directory.run(sql`
    select graphile_worker.force_unlock_workers(array_agg(distinct locked_by)) from graphile_worker.jobs
    where locked_at < now() - make_interval(secs => ${STALE_JOB_SECONDS}) having count(*) > 0`);
}

const RESTART_MS = 2_000;

type Options = RunnerOptions & { pgPool: pg.Pool };

/**
 * Runs one graphile-worker runner until it is stopped or gives up. After it has failed to record the ends of several
 * jobs, its shutdown never finishes, so shutdown is awaited only while a job is running.
 */
async function runOnce(options: Options, stopping: AbortSignal): Promise<void> {
  let underWay = 0;
  const events: WorkerEvents = new EventEmitter();
  events.on("job:start", () => underWay++);
  events.on("job:complete", () => underWay--).on("worker:fatalError", () => underWay--);
  // If this fails, the next poll finds the job.
  events.on("job:complete", (ended) => void wakeForNext(options.pgPool, ended).catch(() => {}));
  const givingUp = new Promise((resolve) => {
    events.once("pool:gracefulShutdown", resolve);
    // A runner that failed to register its tasks reports the same error object for ever, and never takes a job.
    let lastError: unknown;
    events.on("worker:getJob:error", ({ error }) => {
      if (error === lastError) resolve(undefined);
      lastError = error;
    });
  });
  const runner = await run({ ...options, events });
  // `stop` rejects if the runner has already stopped by itself.
  const stop = (): void => void runner.stop().catch(() => {});
  if (stopping.aborted) stop();
  stopping.addEventListener("abort", stop);
  await Promise.race([runner.promise, givingUp]).finally(() => stopping.removeEventListener("abort", stop));
  stop();
  const waited = new AbortController();
  const patience = async (): Promise<void> => {
    do await delay(RESTART_MS, undefined, { signal: waited.signal });
    while (underWay > 0);
  };
  await Promise.race([runner.promise, patience()]).finally(() => waited.abort());
}

/** Restarts the runner, because graphile-worker stops for good after some database faults. */
async function keepWorking(prepare: () => Promise<Options>, stopping: AbortSignal, log: Log): Promise<void> {
  while (!stopping.aborted) {
    try {
      await runOnce(await prepare(), stopping);
    } catch (err) {
      log.warn({ err }, "the job worker failed, and will start again");
    }
    await delay(RESTART_MS, undefined, { signal: stopping }).catch(() => {});
  }
}

export async function startJobs(url: string, db: Database, log: Log, handlers: JobHandlers): Promise<Jobs> {
  const shares = new JobShares(db.limits);
  const tasks = Object.entries(handlers.tasks).map(([name, task]) => [
    name,
    async (payload: JobPayload, { job, getQueueName }: JobHelpers) => {
      const queue = (await getQueueName()) ?? undefined;
      const work = async (): Promise<void> => {
        if ((await handlers.admit?.(name, payload, queue)) !== false) await task(payload);
      };
      try {
        // Workers that look at the same moment can take more of a tenant's jobs than it has room for.
        if (!(await shares.run(holderOf(payload.tenantId, queue), job.run_at, work))) throw new Postponed(job.run_at);
      } catch (error) {
        if (!(error instanceof Postponed)) throw error;
        await putBack(db.directory, job, { runAt: error.until, queue });
      }
    },
  ]);
  const pgPool = ignoringSecondReleases(openWatchedPool({ connectionString: url, max: 6 }));
  const options: Options = {
    pgPool,
    concurrency: JOB_WORKERS,
    forbiddenFlags: () => shares.full(),
    // Unbatched, a failure to record a job's end is an unhandled rejection, which ends the process. Batched, it is retried.
    preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
    noHandleSignals: true,
    noPreparedStatements: true,
    taskList: { ...Object.fromEntries(tasks), hourly: handlers.hourly },
    parsedCronItems: parseCronItems([{ task: "hourly", match: "17 * * * *", options: { maxAttempts: 1 } }]),
    logger: new Logger(() => (level, message, meta) => {
      // Its advice to have a connection for each worker is for tasks that use its pool, which ours do not.
      if (message.includes("maxPoolSize")) return;
      const err = isUnavailable(meta?.error) ? meta?.error : undefined;
      if (level === "error" || level === "warning") log.warn({ source: "jobs", err }, message);
    }),
  };
  const stopping = new AbortController();
  // The replica is already serving, so a Postgres outage here is retried and must not end the process.
  const prepare = async (): Promise<Options> => {
    await releaseStaleJobs(db);
    return { ...options, pollInterval: await pollInterval(pgPool, log) };
  };
  const working = keepWorking(prepare, stopping.signal, log);
  const releasing = setInterval(() => {
    releaseStaleJobs(db).catch((err) => log.warn({ err }, "could not release stale jobs"));
  }, STALE_JOB_SECONDS * 500);
  return {
    async stop() {
      clearInterval(releasing);
      stopping.abort();
      await working;
      await pgPool.end();
    },
  };
}
