import { randomUUID } from "node:crypto";
import { voidRequests } from "#approvals";
import { type Actor, MAX_ACTIVE_RUNS, MAX_ECHOES, MAX_RUNS_PER_HOUR, Refusal, SYSTEM } from "#core";
import { enqueue, requireStorage, sql } from "#db";
import { append, chainLength, type WriteTx } from "#ledger";
import { motionUri, stopFiring, type Version } from "../store.ts";
import { recordIdsIn } from "./record-ids.ts";

export const RUN_MOTION_JOB = "run_motion";

export const IS_ACTIVE = sql`state in ('queued', 'running', 'waiting')`;

export const runUri = (name: string, id: string): string => `${motionUri(name)}/runs/${id}`;

export interface Start {
  cause: "manual" | "schedule" | "change" | "webhook" | "poll";
  /** Identifies the event, so that it starts one run however often it is delivered. */
  event: string;
  trigger: object;
  chain?: string[];
}

/** How many runs in a row were triggered by a record that the run before wrote. Services do not say who wrote. */
async function echoesOf(tx: WriteTx, name: string, { cause, trigger }: Start): Promise<number> {
  if (cause !== "webhook" && cause !== "poll") return 0;
  const { echoes } = await tx.one<{ echoes: number }>(sql`
    select coalesce(max(echoes) + 1, 0) as echoes
    from (select echoes, marks from tenant.motion_runs where name = ${name} order by ledger_seq desc limit 20) recent
    where marks && ${recordIdsIn(trigger)}`);
  return echoes;
}

export async function requireRoomForRun(tx: WriteTx, name: string): Promise<void> {
  const { active, recent } = await tx.one<{ active: number; recent: number }>(sql`
    select count(*) filter (where ${IS_ACTIVE}) as active, count(*) filter (where created_at > now() - interval '1 hour') as recent
    from tenant.motion_runs where name = ${name}`);
  if (active >= MAX_ACTIVE_RUNS || recent >= MAX_RUNS_PER_HOUR) {
    const message = `A motion may have ${MAX_ACTIVE_RUNS} runs under way, and start ${MAX_RUNS_PER_HOUR} in an hour.`;
    throw new Refusal("rate_limited", message, { retryAfter: 60 });
  }
}

/** Gives the run's id, or nothing if the motion was paused instead. */
export async function startRun(
  tx: WriteTx,
  by: Actor,
  { name, version }: Version,
  start: Start,
): Promise<string | undefined> {
  const { cause, trigger, chain = [] } = start;
  const event = `${cause} ${start.event}`;
  const earlier = await tx.maybeOne<{ id: string }>(
    sql`select id from tenant.motion_runs where name = ${name} and event = ${event}`,
  );
  if (earlier) return earlier.id;
  await requireRoomForRun(tx, name);
  await requireStorage(tx, "No run was started");
  const echoes = await echoesOf(tx, name, start);
  if (echoes >= MAX_ECHOES) {
    await pause(tx, name, `It was set off ${MAX_ECHOES} times in a row by records that it had just written.`);
    return undefined;
  }
  const id = randomUUID();
  await tx.run(sql`
    insert into tenant.motion_runs (id, name, version, state, cause, event, trigger, chain, echoes, created_at, ledger_seq)
    values (${id}, ${name}, ${version}, 'queued', ${cause}, ${event}, ${JSON.stringify(trigger)}, ${chain}, ${echoes}, ${tx.now}, ${chainLength(tx) + 1})`);
  await append(tx, by, { type: "motion.run_started", subject: runUri(name, id), data: { version, cause } });
  await enqueue(tx, RUN_MOTION_JOB, id);
  return id;
}

/** Cancels a motion's runs. A call that has already been sent cannot be recalled, but no further step begins. */
export async function cancelRuns(tx: WriteTx, by: Actor, name: string, reason: string): Promise<void> {
  const cancelled = await tx.all<{ id: string }>(sql`
    update tenant.motion_runs set state = 'cancelled', reason = ${reason}, ended_at = ${tx.now}, lease = null
    where name = ${name} and ${IS_ACTIVE} returning id`);
  for (const { id } of cancelled)
    await append(tx, by, { type: "motion.run_ended", subject: runUri(name, id), data: { state: "cancelled" } });
  await voidRequests(tx, by, { motion: name }, `Its motion was stopped. ${reason}`);
}

export async function pause(tx: WriteTx, name: string, reason: string): Promise<void> {
  if (await stopFiring(tx, SYSTEM, name, "paused", reason)) await cancelRuns(tx, SYSTEM, name, reason);
}
