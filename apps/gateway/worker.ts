import { EXPIRY_JOB, expireIfDue } from "#approvals";
import { type Jobs, startJobs } from "#db";
import { sweepDirectory } from "#identity";
import type { Services } from "./services.ts";

/** Every replica works the job queue. */
export function startWorker({ config, log, db, ledger }: Services): Promise<Jobs> {
  return startJobs(config.DATABASE_URL, log, {
    tasks: {
      async [EXPIRY_JOB]({ tenantId, id }) {
        await ledger.write(tenantId, (tx) => expireIfDue(tx, id));
      },
    },
    hourly: () => sweepDirectory(db),
  });
}
