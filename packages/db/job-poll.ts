import type pg from "pg";
import type { Logger } from "pino";
import { JOB_POLL_MS, POOLED_JOB_POLL_MS } from "#core";

/**
 * How often an idle worker looks for a job. A direct connection also hears of one by LISTEN, which a transaction pooler
 * does not carry. A pooler is recognised because the process id in its handshake is not the server's.
 */
export async function pollInterval(pool: pg.Pool, log: Logger): Promise<number> {
  const client = await pool.connect();
  const { rows } = await client.query("select pg_backend_pid() as pid").finally(() => client.release());
  if (rows[0].pid === (client as unknown as { processID: number }).processID) return JOB_POLL_MS;
  log.info({ ms: POOLED_JOB_POLL_MS }, "Postgres is behind a pooler, so the job queue is polled more often");
  return POOLED_JOB_POLL_MS;
}
