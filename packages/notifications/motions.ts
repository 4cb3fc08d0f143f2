import { isEvent, type LedgerEntry } from "#api";
import { sql, type Tx } from "#db";
import type { EventType } from "./events.ts";

const MOTIONS = "countersign://motions/";

export interface MotionTrouble {
  event: EventType;
  /** `NAME`, or `NAME/runs/ID`. */
  about: string;
  authorId: string;
}

/** The trouble that an entry tells of, if any. Of failures that follow each other within an hour, only the first counts. */
export async function troubleIn(tx: Tx, entry: LedgerEntry): Promise<MotionTrouble | undefined> {
  const isPause = entry.type === "motion.paused";
  const state = isEvent(entry, "motion.run_ended") ? entry.data.state : undefined;
  if (!isPause && state !== "failed" && state !== "unknown") return undefined;
  const about = entry.subject.slice(MOTIONS.length);
  const [name, , runId] = about.split("/");
  const version = isPause
    ? sql`select active_version from tenant.motions where name = ${name}`
    : sql`select version from tenant.motion_runs run where id = ${runId} and (state = 'unknown' or not exists (
        select from tenant.motion_runs where name = run.name and version = run.version and id <> run.id
          and state = 'failed' and ended_at > now() - interval '1 hour'))`;
  const author = await tx.maybeOne<{ authorId: string }>(
    sql`select author_id from tenant.motion_versions where name = ${name} and version = (${version})`,
  );
  const event = isPause ? "motion.paused" : state === "failed" ? "motion.failed" : "motion.unknown";
  return author && { event, about, authorId: author.authorId };
}

/** What a message about a motion or its run holds. */
export function motionData(
  origin: string,
  slug: string,
  about: string,
): { motion: string; runId?: string; url: string } {
  const [motion = "", , runId] = about.split("/");
  return {
    motion,
    ...(runId && { runId }),
    url: `${origin}/t/${slug}/${runId ? `runs/${runId}` : `motions/${motion}`}`,
  };
}
