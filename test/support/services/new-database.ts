import { randomBytes } from "node:crypto";
import pg from "pg";
import { grantRuntimeRole } from "../../../packages/db/privileges.ts";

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
export async function createDatabaseOn({ postgresUrl: server, ownerPassword, migratedTemplate }, migrated: boolean) {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const urlAs = (username?: string, password?: string) =>
    Object.assign(new URL(server), { pathname: name }, username && { username, password }).href;
  const template = migrated ? migratedTemplate : "template1";
  await query(server, `create database ${name} owner countersign_owner template ${template}`);
  const database = {
    name,
    role: `${name}_app`,
    superuserUrl: urlAs(),
    ownerUrl: urlAs("countersign_owner", ownerPassword),
    runtimeUrl: urlAs(`${name}_app`, randomBytes(12).toString("hex")),
  };
  if (migrated) {
    const owner = new pg.Client(database.ownerUrl);
    await owner.connect();
    await grantRuntimeRole(owner, database.runtimeUrl).finally(() => owner.end());
  }
  return database;
}
