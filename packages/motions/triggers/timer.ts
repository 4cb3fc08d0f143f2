import { UpstreamError } from "#catalog";
import { type Json, MAX_CHECK_MS, Refusal, SYSTEM } from "#core";
import { enqueue, sql } from "#db";
import type { WriteTx } from "#ledger";
import { fill, hold, templateOf } from "#policy";
import { TaskFailed } from "#threads";
import { nextFiring, runFactsOf } from "../clock.ts";
import type { MotionContext } from "../context.ts";
import type { Trigger } from "../definition.ts";
import { driftOf } from "../drift.ts";
import { readAll } from "../runs/pages.ts";
import { pause, startRun } from "../runs/start.ts";
import { findActive, noteReason, noteStall, type Version } from "../store.ts";

export const TIMER_JOB = "motion_timer";

type Poll = Extract<Trigger, { poll: unknown }>["poll"];

/** Sets when a motion next fires or polls. Jobs for an earlier time find nothing due, and end. */
export async function setTimer(
  tx: WriteTx,
  { name, definition: { trigger } }: Version,
  isFirst = false,
): Promise<void> {
  if (typeof trigger !== "object") return;
  const next =
    "schedule" in trigger
      ? nextFiring(trigger.schedule, tx.now)
      : "poll" in trigger
        ? new Date(tx.now.getTime() + (isFirst ? 0 : trigger.poll.everySeconds * 1000))
        : undefined;
  await tx.run(sql`update tenant.motions set next_at = ${next} where name = ${name}`);
  if (next) await enqueue(tx, TIMER_JOB, name, { runAt: next });
}

function evaluate(tenantId: string, template: unknown, values: Json): Promise<unknown> {
  return fill(tenantId, { template, limitMs: MAX_CHECK_MS }, hold(values)).catch((error: unknown) => {
    throw error instanceof TaskFailed ? new Refusal("invalid_input", `An expression failed: ${error.message}.`) : error;
  });
}

/** The cursor moves in the transaction that starts the run, so each record is given to exactly one run. */
async function poll(
  context: MotionContext,
  tenantId: string,
  version: Version,
  trigger: Poll,
  stored: string | null,
): Promise<void> {
  const { name, authorId, pins, definition } = version;
  const { catalog, invoker } = context.commands();
  const by = await context.tokens.forJob(tenantId, authorId);
  const drift = await driftOf(catalog, by, pins);
  if (!by || drift) return context.ledger.write(tenantId, (tx) => pause(tx, name, drift as string));
  const known = {
    cursor: stored === null ? trigger.start : JSON.parse(stored),
    run: runFactsOf(definition, "", new Date()),
  };
  const input = (await evaluate(tenantId, trigger.with, known)) as Json;
  const result = await readAll((page) => invoker.invoke(by, trigger.run, page, { effect: "read" }), input);
  const items = await evaluate(tenantId, templateOf(trigger.items), { ...known, result });
  if (!Array.isArray(items)) throw new Refusal("invalid_input", "items gives no list.");
  const cursor =
    items.length > 0 &&
    JSON.stringify(await evaluate(tenantId, templateOf(trigger.cursor), { ...known, result, items }));
  if (cursor === JSON.stringify(known.cursor))
    throw new Refusal(
      "invalid_input",
      "There are items, but the cursor did not move. They would be taken again at each poll.",
    );
  await context.ledger.write(tenantId, async (tx) => {
    const now = await findActive(tx, name);
    if (now?.version.version !== version.version || now.motion.cursor !== stored) return;
    await noteReason(tx, name, null);
    if (
      cursor &&
      (await startRun(tx, SYSTEM, version, { cause: "poll", event: tx.now.toISOString(), trigger: { items } }))
    ) {
      await tx.run(sql`update tenant.motions set cursor = ${cursor} where name = ${name}`);
    }
  });
}

/** The timer's job. The time is checked and advanced under the tenant's lock, so it fires only once. */
export async function fireTimer(context: MotionContext, tenantId: string, name: string): Promise<void> {
  const noting = async (error: unknown, note: (reason: string) => Promise<void>): Promise<void> => {
    if (!(error instanceof Refusal || error instanceof UpstreamError)) throw error;
    await note(error.message);
  };
  const due = await context.ledger.write(tenantId, async (tx) => {
    const active = await findActive(tx, name);
    const at = active?.motion.nextAt;
    if (!active || !at || at > tx.now) return undefined;
    await setTimer(tx, active.version);
    const { trigger } = active.version.definition;
    if (typeof trigger === "object" && "poll" in trigger) return { ...active, poll: trigger.poll };
    const time = at.toISOString();
    await noteReason(tx, name, null);
    await startRun(tx, SYSTEM, active.version, { cause: "schedule", event: time, trigger: { time } }).catch(
      (error: unknown) => noting(error, (reason) => noteStall(tx, name, reason)),
    );
    return undefined;
  });
  if (!due) return;
  await poll(context, tenantId, due.version, due.poll, due.motion.cursor).catch((error: unknown) =>
    noting(error, (reason) => context.ledger.write(tenantId, (tx) => noteStall(tx, name, reason))),
  );
}
