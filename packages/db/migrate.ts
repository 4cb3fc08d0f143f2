import { Logger, runMigrations } from "graphile-worker";
import { connected } from "./logins.ts";
import { openPool } from "./pool.ts";
import { grantRuntimeRole } from "./privileges.ts";

export interface MigrateOptions {
  ownerUrl: string;
  /** Without it no role is granted anything, so no replica can use the database yet. */
  runtimeUrl?: string;
  directory: string;
}

const silent = (): void => {};

/** Runs work while no migration can. The lock is transaction-level, so it also works through a pooler. */
export function withSchemaLock<T>(ownerUrl: string, work: () => Promise<T>): Promise<T> {
  return connected(ownerUrl, async (holder) => {
    await holder.query(`
      begin; set local idle_in_transaction_session_timeout = 0;
      select pg_advisory_xact_lock(hashtext('countersign.migrate'))`);
    const result = await work();
    await holder.query("commit");
    return result;
  });
}

/** Brings the schema up to date as its owner. Gives the names of the migrations that ran. */
export async function migrate({ ownerUrl, runtimeUrl, directory }: MigrateOptions): Promise<string[]> {
  // A replica never migrates, and need not load this.
  const { runner } = await import("node-pg-migrate");
  return withSchemaLock(ownerUrl, () =>
    connected(ownerUrl, async (owner) => {
      // Forced row-level security would let a backfill silently match no rows. With row_security off, it fails instead.
      // The runner's own BEGIN joins this transaction, so the setting never outlives it on a pooled connection.
      await owner.query("begin; set local row_security = off");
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
      await owner.query("commit");
      const pgPool = openPool({ connectionString: ownerUrl });
      await runMigrations({ pgPool, logger: new Logger(() => silent) }).finally(() => pgPool.end());
      if (runtimeUrl) await grantRuntimeRole(owner, runtimeUrl);
      return applied.map((migration) => migration.name);
    }),
  );
}
