import { sweepRelayed } from "#connectors";
import { SWEEP_BATCH_ROWS } from "#core";
import { enqueue, sweepFailedJobs, type Tx } from "#db";
import { allTenantIds, isSuspended, sweepDirectory, sweepKeptAnswers } from "#identity";
import { kitIsOn, listDocuments } from "#kits";
import { growTreeIfBehind, settleOpenCalls, sweepAccessLog } from "#ledger";
import { sweepPromptUse, sweepSubscriptions, sweepTasks } from "#mcp";
import { sweepRuns } from "#motions";
import { reviveSiem } from "#notifications";
import { CHECK_JOB } from "#providers";
import type { Services } from "./services.ts";

/** What is done each hour for a tenant that is not suspended, each in a transaction of its own. */
const choresOf = ({ clock, planner, providers }: Services): Record<string, (tx: Tx) => Promise<unknown>> => ({
  tree: growTreeIfBehind,
  timestamp: (tx) => clock.stampIfGrown(tx),
  checkpoints: (tx) => planner.checkpoints(tx),
  async reminders(tx) {
    if (await kitIsOn(tx, "compliance")) await planner.remindOwners(tx, (await listDocuments(tx)).documents);
  },
  subscriptions: sweepSubscriptions,
  "open calls": settleOpenCalls,
  siem: reviveSiem,
  tasks: sweepTasks,
  "prompt use": sweepPromptUse,
  runs: sweepRuns,
  "relayed messages": sweepRelayed,
  "kept answers": sweepKeptAnswers,
  async providers(tx) {
    for (const name of await providers.sweep(tx))
      await enqueue(tx, CHECK_JOB, name, { queue: `providers ${tx.tenantId}` });
  },
});

/** The hourly maintenance. A chore that fails is logged, and the rest go on. A stopping replica leaves the rest. */
export async function maintain(services: Services): Promise<void> {
  const { db, config, log, motions } = services;
  async function attempt(chore: string, work: () => Promise<unknown>, tenantId?: string): Promise<void> {
    if (motions.stopping.aborted) return;
    await work().catch((err) => log.error({ err, tenantId, chore }, "a chore of the hourly maintenance failed"));
  }
  async function inBatches(sweep: () => Promise<number>): Promise<void> {
    for (let more = true; more && !motions.stopping.aborted; ) more = (await sweep()) === SWEEP_BATCH_ROWS;
  }
  async function tend(tenantId: string): Promise<void> {
    if (await isSuspended(db.directory, tenantId)) return;
    for (const [chore, work] of Object.entries(choresOf(services)))
      await attempt(chore, () => db.withTenant(tenantId, "write", work), tenantId);
  }

  await attempt("directory", () => sweepDirectory(db));
  const tenantIds = await allTenantIds(db.directory);
  for (const tenantId of tenantIds) await attempt("tenant", () => tend(tenantId), tenantId);
  await attempt("failed jobs", () => inBatches(() => sweepFailedJobs(db.directory)));
  for (const tenantId of tenantIds) {
    const sweep = (): Promise<number> =>
      db.withTenant(tenantId, "write", (tx) => sweepAccessLog(tx, config.ACCESS_LOG_DAYS));
    await attempt("access log", () => inBatches(sweep), tenantId);
  }
}
