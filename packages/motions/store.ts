import type { MotionView } from "#api";
import { voidWatchers } from "#approvals";
import { type Actor, digestOf, MAX_MOTIONS, oneLine, type Principal, Refusal, SYSTEM } from "#core";
import { requireStorage, type Sql, sql, type Tx } from "#db";
import { append, appendRecord, type Evidence, type WriteTx } from "#ledger";
import type { Definition } from "./definition.ts";

export type Pins = Record<string, Record<string, string>>;

export interface Version {
  name: string;
  version: number;
  authorId: string;
  source: string;
  definition: Definition;
  pins: Pins;
  digest: string;
  /** The version of another author's from which this one goes on. */
  takesOver: number | null;
  createdAt: Date;
}

export interface Motion extends Pick<MotionView, "name" | "state" | "reason" | "activeVersion" | "nextAt"> {
  cursor: string | null;
}

export const motionUri = (name: string): string => `countersign://motions/${name}`;

export const MOTION_EVIDENCE: Evidence<"motion.committed"> = {
  type: "motion.committed",
  table: sql`tenant.motion_versions`,
  facts: sql`jsonb_build_object(
    'name', name, 'version', version, 'authorId', author_id, 'source', source, 'definition', definition, 'pins', pins, 'digest', digest)`,
};

/** The newest, when no number is given. */
export async function findVersion(tx: Tx, name: string, version?: number | null): Promise<Version | undefined> {
  const row = await tx.maybeOne<Omit<Version, "definition"> & { definition: string }>(sql`
    select name, version, author_id, source, definition, pins, digest, takes_over, created_at from tenant.motion_versions
    where name = ${name} and version = coalesce(${version}, version) order by version desc limit 1`);
  return row && { ...row, definition: JSON.parse(row.definition) };
}

export async function requireVersion(tx: Tx, name: string, version?: number | null): Promise<Version> {
  const found = await findVersion(tx, name, version);
  if (!found)
    throw new Refusal(
      "not_found",
      `There is no motion ${oneLine(name).slice(0, 100)}${version ? ` with a version ${version}` : ""}.`,
    );
  return found;
}

export function selectMotions(tx: Tx, condition: Sql): Promise<Motion[]> {
  return tx.all<Motion>(
    sql`select name, state, reason, active_version, next_at, cursor from tenant.motions where ${condition} order by name`,
  );
}

/** The motion and the version that it runs, while it is on. */
export async function findActive(tx: Tx, name: string): Promise<{ motion: Motion; version: Version } | undefined> {
  const [motion] = await selectMotions(tx, sql`name = ${name} and state = 'on'`);
  return motion && { motion, version: await requireVersion(tx, name, motion.activeVersion) };
}

/** Adds a version, unless it equals the newest one. A motion that is on keeps running the version that was approved. */
export async function commitVersion(
  tx: WriteTx,
  by: Principal,
  { source, definition, pins }: Pick<Version, "source" | "definition" | "pins">,
  { replaces, takesOver }: { replaces?: string | undefined; takesOver?: number },
): Promise<Pick<Version, "name" | "version" | "digest">> {
  const { name } = definition;
  const digest = digestOf({ source, definition, pins, author: by.memberId, ...(takesOver && { takesOver }) });
  const newest = await findVersion(tx, name);
  if (newest?.digest === digest) return { name, version: newest.version, digest };
  if (newest && replaces !== undefined && replaces !== newest.digest) {
    const message = `Nothing was committed: ${name} has a version ${newest.version}, which is not the one that you edited.`;
    throw new Refusal("precondition_failed", message, { name, version: newest.version });
  }
  if (!newest) {
    const { count } = await tx.one<{ count: number }>(sql`select count(*) from tenant.motions`);
    if (count >= MAX_MOTIONS) throw new Refusal("conflict", `A tenant can have at most ${MAX_MOTIONS} motions.`);
    await tx.run(sql`insert into tenant.motions (name, state) values (${name}, 'off')`);
  }
  await requireStorage(tx, "Nothing was committed", Buffer.byteLength(source));
  const version = (newest?.version ?? 0) + 1;
  await appendRecord(
    tx,
    by,
    MOTION_EVIDENCE,
    { subject: motionUri(name), data: { version, digest } },
    (seq) => sql`
    insert into tenant.motion_versions (name, version, author_id, source, definition, pins, digest, takes_over, created_at, ledger_seq)
    values (${name}, ${version}, ${by.memberId}, ${source}, ${JSON.stringify(definition)}, ${pins}, ${digest}, ${takesOver}, ${tx.now}, ${seq})`,
  );
  return { name, version, digest };
}

export async function noteReason(tx: Tx, name: string, reason: string | null): Promise<void> {
  await tx.run(
    sql`update tenant.motions set reason = ${reason && oneLine(reason).slice(0, 1_000)} where name = ${name} and state = 'on'`,
  );
}

/** Records why a motion could not start a run, and has people told of it once a day. */
export async function noteStall(tx: WriteTx, name: string, reason: string): Promise<void> {
  await noteReason(tx, name, `It could not start a run. ${reason}`);
  const isNews = await tx.run(sql`
    update tenant.motions set stalled_at = ${tx.now}
    where name = ${name} and state = 'on' and (stalled_at is null or stalled_at < now() - interval '1 day')`);
  if (isNews) await append(tx, SYSTEM, { type: "motion.stalled", subject: motionUri(name) });
}

/** Turns a motion off or pauses it, and says whether that was a change. */
export async function stopFiring(
  tx: WriteTx,
  by: Actor,
  name: string,
  state: "off" | "paused",
  reason: string | null,
): Promise<boolean> {
  const changed = await tx.run(sql`
    update tenant.motions set state = ${state}, reason = ${reason}, next_at = null, watches = null
    where name = ${name} and state = any(${state === "off" ? ["on", "paused"] : ["on"]})`);
  if (changed === 0) return false;
  await append(tx, by, { type: state === "off" ? "motion.disabled" : "motion.paused", subject: motionUri(name) });
  await voidWatchers(
    tx,
    by,
    motionUri(name),
    `The motion was ${state === "off" ? "turned off" : "paused"} after the request opened.`,
  );
  return true;
}
