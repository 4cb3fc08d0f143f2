import { fileURLToPath } from "node:url";
import { inject } from "vitest";
import { createDatabaseOn, query } from "./new-database.ts";

export { query };

export const MIGRATIONS = fileURLToPath(new URL("../../../migrations", import.meta.url));

/** A database for one test or file, on the Postgres that the run shares. */
export async function createDatabase({ migrated = true } = {}) {
  const postgresUrl = inject("postgresUrl");
  const server = { postgresUrl, ownerPassword: inject("ownerPassword"), migratedTemplate: inject("migratedTemplate") };
  const { name, ...database } = await createDatabaseOn(server, migrated);
  return { ...database, drop: () => query(postgresUrl, `drop database ${name} with (force)`) };
}
