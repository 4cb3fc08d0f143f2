import { Logger, runMigrations } from "graphile-worker";
import pg from "pg";
import { openPool } from "./pool.ts";
import { grantRuntimeRole } from "./privileges.ts";

export interface MigrateOptions {
  ownerUrl: string;
  runtimeUrl: string;
  directory: string;
}

const silent = (): void => {};

/** Brings the schema up to date as its owner. Gives the names of the migrations that ran. */
export async function migrate({ ownerUrl, runtimeUrl, directory }: MigrateOptions): Promise<string[]> {
  // A replica never migrates, and need not load this.
  const { runner } = await import("node-pg-migrate");
  const owner = new pg.Client(ownerUrl);
  await owner.connect();
  try {
    await owner.query("select pg_advisory_lock(hashtext('countersign.migrate'))");
    // Forced row-level security would let a backfill touch nothing in silence. With this off, it fails instead.
    await owner.query("set row_security = off");
    const applied = await runner({
      dbClient: owner,
      dir: directory,
      direction: "up",
      migrationsSchema: "directory",
      createMigrationsSchema: true,
      migrationsTable: "migrations",
      singleTransaction: true,
      noLock: true,
      logger: { info: silent, warn: silent, error: silent },
    });
    const pgPool = openPool({ connectionString: ownerUrl });
    await runMigrations({ pgPool, logger: new Logger(() => silent) }).finally(() => pgPool.end());
    await grantRuntimeRole(owner, runtimeUrl);
    return applied.map((migration) => migration.name);
  } finally {
    await owner.end();
  }
}
