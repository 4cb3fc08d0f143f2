import { type Database, sql } from "#db";

/** Deletes what has expired from the directory. */
export async function sweepDirectory(db: Database): Promise<void> {
  await db.directory.run(sql`delete from directory.oauth_artefacts where expires_at < now()`);
  await db.directory.run(sql`delete from directory.throttles where resets_at < now()`);
}
