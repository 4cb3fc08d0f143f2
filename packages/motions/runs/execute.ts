import type { RunState } from "#api";
import { findApproval } from "#approvals";
import { LEASE_SECONDS, MAX_STEP_BYTES, SYSTEM, toStorable } from "#core";
import { enqueue, sql } from "#db";
import { append, type WriteTx } from "#ledger";
import { runFactsOf } from "../clock.ts";
import type { MotionContext } from "../context.ts";
import { interpret, StepFailure } from "../interpret.ts";
import { findActive, requireVersion } from "../store.ts";
import { Journal } from "./journal.ts";
import { keepRun, type LeasedRun, LeaseLost, takeRun } from "./lease.ts";
import { pause, RUN_MOTION_JOB, runUri } from "./start.ts";
import { RunInterrupted, StepRunner } from "./steps.ts";

/** The seconds to wait before each retry of a step whose failure may be temporary. */
const RETRY_SECONDS = [2, 10, 60, 300, 1_800];

async function leave(tx: WriteTx, run: LeasedRun, state: RunState, reason?: string, output?: string): Promise<void> {
  const hasEnded = state !== "queued" && state !== "waiting";
  await tx.run(sql`
    update tenant.motion_runs set state = ${state}, reason = ${toStorable(reason?.slice(0, 2_000))}, output = ${output}, lease = null,
      ended_at = ${hasEnded ? tx.now : null} where id = ${run.id}`);
  if (hasEnded)
    await append(tx, SYSTEM, { type: "motion.run_ended", subject: runUri(run.name, run.id), data: { state } });
}

async function halt(tx: WriteTx, run: LeasedRun, { how, message, details }: RunInterrupted): Promise<void> {
  if (how === "drift") {
    await leave(tx, run, "cancelled", message);
    if ((await findActive(tx, run.name))?.version.version === run.version) await pause(tx, run.name, message);
  } else if (how === "waiting" || how === "unknown") {
    await leave(tx, run, how, message);
    // A decision made while this worker held the run woke nobody, so check for one now, under the lock.
    const { request } = details;
    if (request && (await findApproval(tx, request.id))?.state !== request.state)
      await enqueue(tx, RUN_MOTION_JOB, run.id);
  } else {
    const pauseSeconds = how === "again" ? 0 : RETRY_SECONDS[run.attempts];
    if (pauseSeconds === undefined) return leave(tx, run, "failed", message);
    await leave(tx, run, "queued", message || undefined);
    await tx.run(
      sql`update tenant.motion_runs set attempts = attempts + ${how === "again" ? 0 : 1} where id = ${run.id}`,
    );
    const seconds = Math.max(pauseSeconds, Math.min(details.retryAfter ?? 0, 3_600));
    await enqueue(tx, RUN_MOTION_JOB, run.id, { runAt: new Date(tx.now.getTime() + seconds * 1000) });
  }
}

async function advance(
  context: MotionContext,
  tenantId: string,
  run: LeasedRun,
): Promise<(tx: WriteTx) => Promise<void>> {
  const [version, journal, active] = await context.ledger.read(
    tenantId,
    async (tx) =>
      [
        await requireVersion(tx, run.name, run.version),
        await Journal.open(tx, run),
        await findActive(tx, run.name),
      ] as const,
  );
  // Only a run that was resolved after its motion stopped gets this far.
  if (active?.version.version !== run.version)
    return (tx) => leave(tx, run, "cancelled", "Its version is no longer on.");
  const given = { trigger: JSON.parse(run.trigger), run: runFactsOf(version.definition, run.id, run.createdAt) };
  try {
    const output = JSON.stringify(
      await interpret(tenantId, version.definition, given, new StepRunner(context, tenantId, run, version, journal)),
    );
    if (output.length > MAX_STEP_BYTES)
      throw new StepFailure("output", `It is larger than ${MAX_STEP_BYTES / 2 ** 20} MiB.`);
    return (tx) => leave(tx, run, "done", undefined, output);
  } catch (error) {
    if (error instanceof RunInterrupted) return (tx) => halt(tx, run, error);
    if (error instanceof StepFailure) return (tx) => leave(tx, run, "failed", `${error.path}: ${error.message}`);
    if (error instanceof LeaseLost) throw error;
    context.log.error({ err: error, tenantId, run: run.id }, "a motion's step failed");
    return (tx) => halt(tx, run, new RunInterrupted("later", "Countersign could not finish a step."));
  }
}

/** The job that runs a motion. It replays the finished steps, and takes the run as far as it can go now. */
export async function executeRun(context: MotionContext, tenantId: string, id: string): Promise<void> {
  const { db, ledger } = context;
  const run = await db.withTenant(tenantId, "write", (tx) => takeRun(tx, id));
  if (!run) return;
  // A renewal that fails lets the lease end, and another worker take over.
  const renew = (): void => void db.withTenant(tenantId, "write", (tx) => keepRun(tx, run)).catch(() => {});
  const renewing = setInterval(renew, (LEASE_SECONDS * 1000) / 4);
  try {
    const conclude = await advance(context, tenantId, run);
    await ledger.write(tenantId, async (tx) => {
      await keepRun(tx, run);
      await conclude(tx);
    });
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error;
  } finally {
    clearInterval(renewing);
  }
}
