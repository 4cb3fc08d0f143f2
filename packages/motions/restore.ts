import type { Actor } from "#core";
import { sql } from "#db";
import { append, type WriteTx } from "#ledger";
import { IS_ACTIVE, runUri } from "./runs/start.ts";
import { selectMotions, stopFiring } from "./store.ts";

const REASON =
  "The database was restored from a backup. Look at what its services received since, before it runs again.";

/**
 * Pauses every motion and ends its runs after a restore, because a run that was unfinished in the backup may have gone
 * on since. That includes runs that wait for a reviewer's resolution, which would otherwise wake them.
 */
export async function stopAllMotions(tx: WriteTx, by: Actor): Promise<{ motions: number; runs: number }> {
  const firing = await selectMotions(tx, sql`state = 'on'`);
  for (const { name } of firing) await stopFiring(tx, by, name, "paused", REASON);
  const ended = await tx.all<{ id: string; name: string }>(sql`
    update tenant.motion_runs set state = 'cancelled', reason = concat_ws(' ', ${REASON}::text, reason),
      ended_at = ${tx.now}, lease = null
    where ${IS_ACTIVE} or state = 'unknown' returning id, name`);
  for (const { id, name } of ended)
    await append(tx, by, { type: "motion.run_ended", subject: runUri(name, id), data: { state: "cancelled" } });
  return { motions: firing.length, runs: ended.length };
}
