import { Logger, parseCronItems, run } from "graphile-worker";
import type { Logger as Log } from "pino";
import { sql } from "./sql.ts";
import type { Tx } from "./transaction.ts";

/** The queue is outside the tenant boundary, so a job holds ids and nothing else. */
interface JobPayload {
  tenantId: string;
  id: string;
}

export interface JobHandlers {
  tasks: Record<string, (payload: JobPayload) => Promise<void>>;
  /** Run once an hour by one replica. */
  hourly: () => Promise<void>;
}

export interface Jobs {
  stop(): Promise<void>;
}

/** Adds a job in the caller's transaction: it exists if, and only if, the change that needs it does. */
export async function enqueue(tx: Tx, task: string, id: string, runAt?: Date): Promise<void> {
  const payload: JobPayload = { tenantId: tx.tenantId, id };
  await tx.run(sql`select graphile_worker.add_job(${task}, ${JSON.stringify(payload)}::json, run_at => ${runAt})`);
}

export async function startJobs(url: string, log: Log, handlers: JobHandlers): Promise<Jobs> {
  const tasks = Object.entries(handlers.tasks).map(([name, task]) => [
    name,
    (payload: unknown) => task(payload as JobPayload),
  ]);
  const runner = await run({
    connectionString: url,
    concurrency: 3,
    maxPoolSize: 4,
    noHandleSignals: true,
    noPreparedStatements: true,
    taskList: { ...Object.fromEntries(tasks), hourly: handlers.hourly },
    parsedCronItems: parseCronItems([{ task: "hourly", match: "17 * * * *", options: { maxAttempts: 1 } }]),
    logger: new Logger(() => (level, message) => {
      if (level === "error" || level === "warning") log.warn({ source: "jobs" }, message);
    }),
  });
  runner.promise.catch((err) => log.error({ err }, "the job worker stopped"));
  return { stop: () => runner.stop() };
}
