import { EXPIRY_JOB, endLeaseIfDue, expireIfDue, LEASE_JOB, REMINDER_JOB, RUN_JOB } from "#approvals";
import { type Jobs, startJobs } from "#db";
import { INDEX_JOB, indexLongText } from "#documents";
import { admitJob, checkIdentity, IDENTITY_CHECK_JOB, RESET_MAIL_JOB } from "#identity";
import { AWAIT_JOB, checkAwaitedTask, runOnApproval } from "#invoke";
import { FULL_CHECK_JOB, growTree, STAMP_JOB, TREE_JOB } from "#ledger";
import { motionJobs } from "#motions";
import { CHECKPOINT_JOB, DELIVERY_JOB, SIEM_JOB, streamToSiem } from "#notifications";
import { CHECK_JOB, SESSION_JOB } from "#providers";
import { settleTeams, TEAMS_JOB } from "#teams";
import { maintain } from "./maintenance.ts";
import type { Services } from "./services.ts";

/** Every replica works the job queue. */
export function startWorker(services: Services): Promise<Jobs> {
  const { config, log, db, ledger, planner, sender, relyingParty, providers } = services;
  return startJobs(config.DATABASE_URL, db, log, {
    admit: (task, { tenantId, id }, queue) => admitJob(db, tenantId, { task, id, queue: queue ?? null }),
    tasks: {
      ...motionJobs(services.motions),
      [DELIVERY_JOB]: ({ tenantId, id }) => sender.deliver(tenantId, id),
      [SIEM_JOB]: ({ tenantId }) => streamToSiem(services, tenantId),
      [RESET_MAIL_JOB]: ({ tenantId, id }) => sender.mailReset(tenantId, id),
      [REMINDER_JOB]: ({ tenantId, id }) => db.withTenant(tenantId, "write", (tx) => planner.remind(tx, id)),
      [CHECKPOINT_JOB]: ({ tenantId }) => db.withTenant(tenantId, "write", (tx) => planner.checkpoints(tx)),
      [IDENTITY_CHECK_JOB]: ({ tenantId, id }) => checkIdentity(relyingParty, tenantId, id),
      [INDEX_JOB]: ({ tenantId, id }) => indexLongText(db, tenantId, id),
      [FULL_CHECK_JOB]: ({ tenantId, id }) => services.checks.continueFullCheck(tenantId, id),
      [TREE_JOB]: ({ tenantId }) => growTree(db, tenantId),
      [STAMP_JOB]: ({ tenantId, id }) => services.clock.stamp(tenantId, id ? Number(id) : undefined),
      [CHECK_JOB]: ({ tenantId, id }) => providers.monitor.checkQuietly(tenantId, id),
      [SESSION_JOB]: ({ tenantId, id }) => providers.tendSession(tenantId, id),
      [LEASE_JOB]: ({ tenantId, id }) => ledger.write(tenantId, (tx) => endLeaseIfDue(tx, id)),
      async [EXPIRY_JOB]({ tenantId, id }) {
        await ledger.write(tenantId, (tx) => expireIfDue(tx, id));
      },
      [AWAIT_JOB]: ({ tenantId, id }) => checkAwaitedTask(services, tenantId, id),
      [TEAMS_JOB]: ({ tenantId, id }) => settleTeams(services, tenantId, id),
      [RUN_JOB]: ({ tenantId, id }) => runOnApproval(services, tenantId, id),
    },
    hourly: () => maintain(services),
  });
}
