import { isEvent, type LedgerEntry } from "#api";
import { sql, type Tx } from "#db";
import { activeMembers, findMember } from "#identity";
import type { EventType } from "./events.ts";

const MOTIONS = "countersign://motions/";

export interface MotionNews {
  event: EventType;
  /** `NAME`, `NAME/runs/ID`, or for a step's message `NAME/runs/ID/STEP`. */
  about: string;
  members: string[];
  /** Without a list, every channel. */
  channels?: string[];
}

function troubleIn(entry: LedgerEntry): EventType | undefined {
  if (isEvent(entry, "motion.paused", "motion.stalled")) return entry.type;
  const state = isEvent(entry, "motion.run_ended") ? entry.data.state : undefined;
  return state === "failed" || state === "unknown" ? `motion.${state}` : undefined;
}

/** What an entry has to tell about a motion. Of failures that follow each other within an hour, only the first counts. */
export async function motionNewsIn(tx: Tx, entry: LedgerEntry): Promise<MotionNews | undefined> {
  const about = entry.subject.slice(MOTIONS.length);
  if (isEvent(entry, "motion.notified")) {
    const { step, members, channels } = entry.data;
    return { event: "motion.message", about: `${about}/${step}`, members, channels };
  }
  const event = troubleIn(entry);
  if (!event) return undefined;
  const [name, , runId] = about.split("/");
  const version = runId
    ? sql`select version from tenant.motion_runs run where id = ${runId} and (state = 'unknown' or not exists (
        select from tenant.motion_runs where name = run.name and version = run.version and id <> run.id
          and state = 'failed' and ended_at > now() - interval '1 hour'))`
    : sql`select active_version from tenant.motions where name = ${name}`;
  const author = await tx.maybeOne<{ authorId: string }>(
    sql`select author_id from tenant.motion_versions where name = ${name} and version = (${version})`,
  );
  if (!author) return undefined;
  if ((await findMember(tx, author.authorId))?.kind === "person") return { event, about, members: [author.authorId] };
  // An author who has left, or is a service account, reads no mail.
  const admins = (await activeMembers(tx)).filter(({ kind, roles }) => kind === "person" && roles.includes("admin"));
  return { event, about, members: admins.map(({ id }) => id) };
}

export interface MotionMessage {
  headline: string;
  text: string;
}

/** The text that a step wrote, while its run is kept. */
export async function findMotionMessage(tx: Tx, about: string): Promise<MotionMessage | undefined> {
  const [name, , runId, path] = about.split("/");
  const step = await tx.maybeOne<{ output: string }>(
    sql`select output from tenant.motion_steps where run_id = ${runId} and path = ${path}`,
  );
  return step && { headline: `A message from the motion ${name}`, text: JSON.parse(step.output).message };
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
