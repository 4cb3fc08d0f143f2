import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { afterAll, beforeAll } from "vitest";
import { Database, sql } from "#db";
import { createDatabase } from "./database.ts";

/** Gives a function that runs its work in a transaction of a new, empty tenant. No replica takes part. */
export function useBareTenants() {
  let database;
  let db: Database;
  beforeAll(async () => {
    database = await createDatabase();
    db = new Database(database.runtimeUrl, pino({ level: "silent" }), 1);
  });
  afterAll(async () => {
    await db?.close();
    await database?.drop();
  });
  return async (work) => {
    const id = randomUUID();
    await db.directory.run(sql`insert into directory.tenants (id, slug, name) values (${id}, ${id}, 'Test')`);
    await db.withTenant(id, "write", work);
  };
}

/** Gives the new member's id. */
export async function addMember(tx, roles: string[], { kind = "person", removedAt = null } = {}) {
  const id = randomUUID();
  await tx.run(sql`
    insert into tenant.members (id, kind, email, name, roles, joined_at, removed_at)
    values (${id}, ${kind}, ${`${id}@example.com`}, 'Test', ${roles}, now(), ${removedAt})`);
  return id;
}
