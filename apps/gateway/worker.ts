import { EXPIRY_JOB, expireIfDue, findApproval, RUN_JOB } from "#approvals";
import { Refusal } from "#core";
import { type Jobs, startJobs } from "#db";
import { sweepDirectory } from "#identity";
import type { Services } from "./services.ts";

/** Every replica works the job queue. */
export function startWorker({ config, log, db, ledger, tokens, invoker }: Services): Promise<Jobs> {
  return startJobs(config.DATABASE_URL, log, {
    tasks: {
      async [EXPIRY_JOB]({ tenantId, id }) {
        await ledger.write(tenantId, (tx) => expireIfDue(tx, id));
      },
      async [RUN_JOB]({ tenantId, id }) {
        const approval = await ledger.read(tenantId, (tx) => findApproval(tx, id));
        const requester = approval && (await tokens.forJob(tenantId, approval.requesterId));
        if (!requester) return;
        await invoker.runApproved(requester, id).catch((error: unknown) => {
          // The gate said no, and would again. Anything else is tried again.
          if (!(error instanceof Refusal) || error.code === "rate_limited") throw error;
        });
      },
    },
    hourly: () => sweepDirectory(db),
  });
}
