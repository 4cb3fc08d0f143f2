import { SWEEP_BATCH_ROWS } from "#core";
import { sweepFailedJobs } from "#db";
import { allTenantIds } from "#identity";
import { sweepAccessLog } from "#ledger";
import type { Services } from "./services.ts";

/** Deletes what is past its retention, one batch per transaction. A stopping replica leaves the rest. */
export async function sweepExpiredRecords({ db, config, motions: { stopping } }: Services): Promise<void> {
  async function inBatches(sweep: () => Promise<number>): Promise<void> {
    for (let more = true; more && !stopping.aborted; ) more = (await sweep()) === SWEEP_BATCH_ROWS;
  }
  await inBatches(() => sweepFailedJobs(db.directory));
  for (const tenantId of await allTenantIds(db.directory)) {
    await inBatches(() => db.withTenant(tenantId, "write", (tx) => sweepAccessLog(tx, config.ACCESS_LOG_DAYS)));
  }
}
