import { EXPIRY_JOB, endLeaseIfDue, expireIfDue, LEASE_JOB, RUN_JOB } from "#approvals";
import { enqueue, type Jobs, startJobs } from "#db";
import { INDEX_JOB, indexLongText } from "#documents";
import {
  admitJob,
  allTenantIds,
  checkIdentity,
  IDENTITY_CHECK_JOB,
  isSuspended,
  RESET_MAIL_JOB,
  sweepDirectory,
  sweepKeptAnswers,
} from "#identity";
import { runOnApproval } from "#invoke";
import { FULL_CHECK_JOB } from "#ledger";
import { sweepPromptUse, sweepSubscriptions } from "#mcp";
import { motionJobs, sweepRuns } from "#motions";
import { CHECKPOINT_JOB, DELIVERY_JOB, REMINDER_JOB } from "#notifications";
import { CHECK_JOB, SESSION_JOB } from "#providers";
import { sweepExpiredRecords } from "./retention.ts";
import type { Services } from "./services.ts";

/** Every replica works the job queue. */
export function startWorker(services: Services): Promise<Jobs> {
  const { config, log, db, ledger, planner, sender, relyingParty, providers } = services;
  const sendCheckpoints = (tenantId: string): Promise<void> =>
    db.withTenant(tenantId, "write", (tx) => planner.checkpoints(tx));
  return startJobs(config.DATABASE_URL, db, log, {
    admit: (task, { tenantId, id }, queue) => admitJob(db, tenantId, async () => ({ task, id, queue: await queue() })),
    tasks: {
      ...motionJobs(services.motions),
      [DELIVERY_JOB]: ({ tenantId, id }) => sender.deliver(tenantId, id),
      [RESET_MAIL_JOB]: ({ tenantId, id }) => sender.mailReset(tenantId, id),
      [REMINDER_JOB]: ({ tenantId, id }) => db.withTenant(tenantId, "write", (tx) => planner.remind(tx, id)),
      [CHECKPOINT_JOB]: ({ tenantId }) => sendCheckpoints(tenantId),
      [IDENTITY_CHECK_JOB]: ({ tenantId, id }) => checkIdentity(relyingParty, tenantId, id),
      [INDEX_JOB]: ({ tenantId, id }) => indexLongText(db, tenantId, id),
      [FULL_CHECK_JOB]: ({ tenantId, id }) => services.checks.continueFullCheck(tenantId, id),
      [CHECK_JOB]: ({ tenantId, id }) => providers.monitor.checkQuietly(tenantId, id),
      [SESSION_JOB]: ({ tenantId, id }) => providers.tendSession(tenantId, id),
      [LEASE_JOB]: ({ tenantId, id }) => ledger.write(tenantId, (tx) => endLeaseIfDue(tx, id)),
      async [EXPIRY_JOB]({ tenantId, id }) {
        await ledger.write(tenantId, (tx) => expireIfDue(tx, id));
      },
      [RUN_JOB]: ({ tenantId, id }) => runOnApproval(services, tenantId, id),
    },
    async hourly() {
      await sweepDirectory(db);
      for (const tenantId of await allTenantIds(db.directory)) {
        if (await isSuspended(db.directory, tenantId)) continue;
        await sendCheckpoints(tenantId);
        await db.withTenant(tenantId, "write", sweepSubscriptions);
        await db.withTenant(tenantId, "write", sweepPromptUse);
        await db.withTenant(tenantId, "write", sweepRuns);
        await db.withTenant(tenantId, "write", sweepKeptAnswers);
        await db.withTenant(tenantId, "write", async (tx) => {
          for (const name of await providers.sweep(tx))
            await enqueue(tx, CHECK_JOB, name, { queue: `providers ${tenantId}` });
        });
      }
      await sweepExpiredRecords(services);
    },
  });
}
