import { isEvent, type LedgerEntry, type LedgerEventType } from "#api";
import { findApproval } from "#approvals";
import { CATALOG_URI } from "#catalog";
import { isId, memberUri, SYSTEM } from "#core";
import { enqueue, sql, type Tx } from "#db";
import type { MotionContext } from "../context.ts";
import { driftOf } from "../drift.ts";
import { pause, RUN_MOTION_JOB, startRun } from "../runs/start.ts";
import { findActive, requireVersion, selectMotions } from "../store.ts";

export const CHANGE_JOB = "motion_change";
export const DRIFT_JOB = "motion_drift";

const REQUESTS = "approvals://requests/";
const WAKING: LedgerEventType[] = [
  "approval.approved",
  "approval.rejected",
  "approval.withdrawn",
  "approval.expired",
  "approval.void",
  "approval.done",
  "approval.failed",
  "approval.unknown",
  "approval.resolved",
  "approval.corrected",
  "approval.not_sent",
];

/** Runs in each entry's transaction, so that no change is missed, and none is acted on unless it commits. */
export async function onEntryForMotions(tx: Tx, entry: LedgerEntry): Promise<void> {
  const { subject, seq, actor } = entry;
  if (subject.startsWith(REQUESTS)) {
    // A run is not woken by its own ledger entries.
    if (!isEvent(entry, ...WAKING) || runOf(actor)) return;
    const place = (await findApproval(tx, subject.slice(REQUESTS.length)))?.request.motion;
    if (place) await enqueue(tx, RUN_MOTION_JOB, place.run);
  } else if (
    subject.startsWith(CATALOG_URI) ||
    (isEvent(entry, "member.removed") && subject.startsWith(memberUri("")))
  ) {
    if ((await selectMotions(tx, sql`state = 'on'`)).length > 0) await enqueue(tx, DRIFT_JOB, "");
  } else if (!subject.startsWith("countersign:")) {
    const watching = sql`(watches = ${subject} or right(watches, 1) = '*' and starts_with(${subject}, left(watches, -1)))`;
    for (const { name } of await selectMotions(tx, watching)) await enqueue(tx, CHANGE_JOB, `${name} ${seq}`);
  }
}

function runOf(actor: LedgerEntry["actor"]): string | undefined {
  const id = /^motion:(.*)/.exec(("client" in actor && actor.client) || "")?.[1];
  return id && isId(id) ? id : undefined;
}

/** A change never triggers a motion that led to it, nor one whose author may not read what changed. */
export async function fireChange(
  { ledger, tokens, commands }: MotionContext,
  tenantId: string,
  job: string,
): Promise<void> {
  const [name = "", seq] = job.split(" ");
  const { active, entry, chain } = await ledger.read(tenantId, async (tx) => {
    const entry = await tx.one<Pick<LedgerEntry, "type" | "subject" | "actor">>(
      sql`select type, subject, actor from tenant.ledger where seq = ${seq}`,
    );
    const cause = await tx.maybeOne<{ chain: string[] }>(
      sql`select chain || name as chain from tenant.motion_runs where id = ${runOf(entry.actor)}`,
    );
    return { active: await findActive(tx, name), entry, chain: cause?.chain ?? [] };
  });
  const author = active && (await tokens.forJob(tenantId, active.version.authorId));
  if (!author || chain.includes(name) || !(await commands().catalog.mayWatch(author, entry.subject))) return;
  await ledger.write(tenantId, async (tx) => {
    if ((await findActive(tx, name))?.version.version !== active.version.version) return;
    await startRun(tx, SYSTEM, active.version, {
      cause: "change",
      event: String(seq),
      trigger: { uri: entry.subject, type: entry.type },
      chain,
    });
  });
}

/** Pauses each motion that could no longer run as it was approved, without waiting for its next run. */
export async function checkDrift({ ledger, tokens, commands }: MotionContext, tenantId: string): Promise<void> {
  for (const { name, activeVersion } of await ledger.read(tenantId, (tx) => selectMotions(tx, sql`state = 'on'`))) {
    const { authorId, pins } = await ledger.read(tenantId, (tx) => requireVersion(tx, name, activeVersion));
    const drift = await driftOf(commands().catalog, await tokens.forJob(tenantId, authorId), pins);
    if (!drift) continue;
    await ledger.write(tenantId, async (tx) => {
      if ((await findActive(tx, name))?.motion.activeVersion === activeVersion) await pause(tx, name, drift);
    });
  }
}
