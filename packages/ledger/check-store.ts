import { randomUUID } from "node:crypto";
import type { CheckResult, LedgerChecks } from "#api";
import { type Head, STALLED_CHECK_SECONDS } from "#core";
import { enqueue, sql, type Tx } from "#db";
import { GENESIS } from "#proof";
import { readHead } from "./entry.ts";
import type { Failure } from "./failure.ts";
import { lastTimestamp } from "./timestamps/store.ts";

export const FULL_CHECK_JOB = "check_ledger";

/** How far the full check that runs as a job has come. */
export interface CheckJob {
  id: string;
  since: string;
  movedAt: string;
  reached: Head;
  stateFailure?: Failure | undefined;
}

interface Stored {
  result: CheckResult | null;
  job: CheckJob | null;
}

export async function readChecks(tx: Tx): Promise<Stored> {
  return (await tx.maybeOne<Stored>(sql`select result, job from tenant.ledger_checks`)) ?? { result: null, job: null };
}

/** Locks the tenant's row until the transaction ends. */
const lockChecks = (tx: Tx): Promise<Stored> =>
  tx.one<Stored>(sql`
    insert into tenant.ledger_checks default values
    on conflict (tenant_id) do update set job = ledger_checks.job returning result, job`);

const isMoving = (job: CheckJob | null): job is CheckJob =>
  job !== null && Date.now() - Date.parse(job.movedAt) < STALLED_CHECK_SECONDS * 1000;

export async function viewChecks(tx: Tx): Promise<LedgerChecks> {
  const { result, job } = await readChecks(tx);
  const running = isMoving(job) ? { since: job.since, checked: job.reached.seq } : null;
  const last = await lastTimestamp(tx);
  const stamped = last && { seq: last.seq, at: last.at.toISOString() };
  return { entries: (await readHead(tx)).seq, result, running, ...(stamped && { stamped }) };
}

const setResult = (tx: Tx, result: CheckResult): Promise<number> =>
  tx.run(sql`update tenant.ledger_checks set result = ${result}`);

/** Stores a result that continues `from`, unless another check has replaced that meanwhile. */
export async function extendResult(tx: Tx, from: CheckResult | null, result: CheckResult): Promise<void> {
  const stored = (await lockChecks(tx)).result;
  if (stored?.since === from?.since && stored?.at === from?.at) await setResult(tx, result);
}

/** Stores a full check's result. A pass does not replace what a check found that began later, nor a later failure. */
export async function replaceResult(tx: Tx, result: CheckResult): Promise<void> {
  const stored = (await lockChecks(tx)).result;
  const isOutdated = stored?.failure ? stored.at > result.since : stored?.full && stored.since > result.since;
  if (result.failure || !isOutdated) await setResult(tx, result);
}

async function queue(tx: Tx, job: CheckJob): Promise<void> {
  await tx.run(sql`update tenant.ledger_checks set job = ${job}`);
  await enqueue(tx, FULL_CHECK_JOB, job.id, { queue: `ledger ${tx.tenantId}` });
}

/** Does nothing while a full check is under way. */
export async function startFullCheck(tx: Tx): Promise<void> {
  const now = new Date().toISOString();
  if (!isMoving((await lockChecks(tx)).job))
    await queue(tx, { id: randomUUID(), since: now, movedAt: now, reached: GENESIS });
}

/** Records one step of the job, which either goes on or has a result. A step that ran twice counts once. */
export async function advanceJob(tx: Tx, from: CheckJob, to: CheckJob | CheckResult): Promise<void> {
  const { job } = await lockChecks(tx);
  if (job?.id !== from.id || job.reached.seq !== from.reached.seq) return;
  if ("id" in to) return queue(tx, to);
  await tx.run(sql`update tenant.ledger_checks set job = null`);
  await replaceResult(tx, to);
}
