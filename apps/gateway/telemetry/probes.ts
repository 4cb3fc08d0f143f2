import { setTimeout as delay } from "node:timers/promises";
import { Gauge, type Registry } from "prom-client";
import { PROBE_TIMEOUT_MS } from "#core";
import { Database, openRedis, sql } from "#db";
import type { Services } from "../services.ts";

const JOB_STATES = ["due", "running", "scheduled", "dead"] as const;
type Queue = Record<(typeof JOB_STATES)[number] | "oldest", number>;

const QUEUE = sql`
  select count(*) filter (where state = 'due') as due, count(*) filter (where state = 'running') as running,
    count(*) filter (where state = 'scheduled') as scheduled, count(*) filter (where state = 'dead') as dead,
    coalesce(extract(epoch from now() - min(run_at) filter (where state = 'due')), 0)::float8 as oldest
  from (
    select run_at, case when locked_at is not null then 'running' when attempts >= max_attempts then 'dead'
      when run_at > now() then 'scheduled' else 'due' end as state
    from graphile_worker.jobs) jobs`;

/** Wraps a check so that it gives undefined on an error or a timeout. Only one check runs at a time. */
function probe<T>(ask: () => Promise<T>): () => Promise<T | undefined> {
  let asking: Promise<T | undefined> | undefined;
  return () => {
    asking ??= ask()
      .catch(() => undefined)
      .finally(() => {
        asking = undefined;
      });
    return Promise.race([asking, delay(PROBE_TIMEOUT_MS, undefined, { ref: false })]);
  };
}

/** The gauges read at each scrape. They have their own connections, so a full pool does not look like an outage. */
export function openProbes(
  registry: Registry,
  { config, db, log }: Services,
): { look(): Promise<void>; close(): Promise<void> } {
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `countersign_${name}`, help, labelNames, registers: [registry] });
  const up = gauge("dependency_up", "Whether Postgres, and Redis if it is configured, answered this scrape.", "name");
  const connections = gauge("db_pool_connections", "Connections of the pool that serves requests.", "state");
  const size = gauge("db_pool_max_connections", "The size of that pool.");
  const waiters = gauge("db_pool_waiters", "Work that waits for a connection of that pool.");
  const jobs = gauge("jobs", "Jobs in the queue that all replicas share.", "state");
  const oldest = gauge("job_oldest_due_seconds", "How long the oldest due job has waited.");

  const postgres = new Database(config.DATABASE_URL, log, 1);
  const redis = config.REDIS_URL
    ? openRedis(config.REDIS_URL, { maxRetriesPerRequest: 0, commandTimeout: PROBE_TIMEOUT_MS })
    : undefined;
  const askQueue = probe(() => postgres.directory.one<Queue>(QUEUE));
  const askRedis = redis && probe(() => redis.ping());

  return {
    async look() {
      const [queue, pong] = await Promise.all([askQueue(), askRedis?.()]);
      up.set({ name: "postgres" }, queue ? 1 : 0);
      if (redis) up.set({ name: "redis" }, pong ? 1 : 0);
      if (queue) {
        for (const state of JOB_STATES) jobs.set({ state }, queue[state]);
        oldest.set(queue.oldest);
      } else {
        // Report nothing rather than a stale figure.
        jobs.reset();
        oldest.remove();
      }
      const { open, idle, waiting, max } = db.load;
      connections.set({ state: "busy" }, open - idle);
      connections.set({ state: "idle" }, idle);
      size.set(max);
      waiters.set(waiting);
    },
    async close() {
      redis?.disconnect();
      await probe(() => postgres.close())();
    },
  };
}
