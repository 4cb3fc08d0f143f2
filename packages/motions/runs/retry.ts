import type { RunState } from "#api";
import { isId, type Principal, Refusal } from "#core";
import { enqueue, sql } from "#db";
import { append, type WriteTx } from "#ledger";
import { findActive } from "../store.ts";
import { RUN_MOTION_JOB, requireRoomForRun, runUri, type Start, startRun } from "./start.ts";

interface EndedRun extends Pick<Start, "cause"> {
  name: string;
  version: number;
  authorId: string;
  state: RunState;
  trigger: string;
  chain: string[];
  /** The run that was given this one's trigger. */
  successor: string | null;
  /** A step whose write was sent, and has no outcome on record. */
  lostStep: string | null;
}

const conflict = (message: string): Refusal => new Refusal("conflict", message);

async function requireOwnRun(tx: WriteTx, by: Principal, id: string): Promise<EndedRun> {
  const run =
    isId(id) &&
    (await tx.maybeOne<EndedRun>(sql`
      select name, version, author_id, state, cause, trigger, chain,
        (select id from tenant.motion_runs where name = run.name and event = run.cause || ' again ' || run.id) as successor,
        (select min(path) from tenant.motion_steps
          where run_id = run.id and state in ('sending', 'unknown') and approval_id is null) as lost_step
      from tenant.motion_runs run join tenant.motion_versions using (name, version) where id = ${id}`));
  if (!run) throw new Refusal("not_found", "There is no such run.");
  if (run.authorId !== by.memberId)
    throw new Refusal("policy_denied", "A run's data is its author's, so only they can try it again.");
  return run;
}

/** Takes a failed run on from the step that failed, or gives its trigger to a new run. Gives the id of the run that goes on. */
export async function retryRun(tx: WriteTx, by: Principal, given: string, fromStart: boolean): Promise<string> {
  const id = given.toLowerCase();
  const { name, version, state, cause, trigger, chain, successor, lostStep } = await requireOwnRun(tx, by, id);
  if (successor) throw conflict(`This run was started again as ${successor}.`);
  if (state !== "failed" && state !== "cancelled")
    throw conflict(`This run is ${state}. Only one that failed or was cancelled can be tried again.`);
  if (lostStep) throw conflict(`The write of step ${lostStep} was sent, and may have run. Look at its service.`);
  const active = (await findActive(tx, name))?.version;
  if (active?.authorId !== by.memberId) throw conflict(`No version of yours of ${name} is on.`);
  if (fromStart) {
    const started = await startRun(tx, by, active, {
      cause,
      event: `again ${id}`,
      trigger: JSON.parse(trigger),
      chain,
    });
    if (!started)
      throw conflict("This run was set off by records that its motion had written, too many times in a row.");
    return started;
  }
  if (state === "cancelled" || active.version !== version) {
    const why = state === "cancelled" ? "It was cancelled" : `It ran version ${version}, and ${active.version} is on`;
    throw conflict(`${why}, so it can only be run from the start. That makes its finished writes again.`);
  }
  await requireRoomForRun(tx, name);
  await tx.run(sql`update tenant.motion_steps set is_final = false where run_id = ${id} and is_final`);
  await tx.run(sql`
    update tenant.motion_runs set state = 'queued', reason = null, attempts = 0, ended_at = null, retried_at = ${tx.now}
    where id = ${id}`);
  await append(tx, by, { type: "motion.run_retried", subject: runUri(name, id) });
  await enqueue(tx, RUN_MOTION_JOB, id);
  return id;
}
