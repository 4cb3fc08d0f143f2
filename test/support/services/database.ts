import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { inject } from "vitest";
import { grantRuntimeRole } from "../../../packages/db/privileges.ts";

export const MIGRATIONS = fileURLToPath(new URL("../../../migrations", import.meta.url));

export async function query(url: string, text: string, values: unknown[] = []) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A database of its own on the shared server, owned by a role that is no superuser, with its own runtime role. */
export async function createDatabase({ migrated = true } = {}) {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const server = inject("postgresUrl");
  const urlAs = (username?: string, password?: string) =>
    Object.assign(new URL(server), { pathname: name }, username && { username, password }).href;
  const template = migrated ? inject("migratedTemplate") : "template1";
  await query(server, `create database ${name} owner countersign_owner template ${template}`);
  const database = {
    role: `${name}_app`,
    superuserUrl: urlAs(),
    ownerUrl: urlAs("countersign_owner", inject("ownerPassword")),
    runtimeUrl: urlAs(`${name}_app`, randomBytes(12).toString("hex")),
    drop: () => query(server, `drop database ${name} with (force)`),
  };
  if (migrated) {
    const owner = new pg.Client(database.ownerUrl);
    await owner.connect();
    await grantRuntimeRole(owner, database.runtimeUrl).finally(() => owner.end());
  }
  return database;
}
