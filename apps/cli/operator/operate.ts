import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Database, openPool } from "#db";
import { createLogger, openServices, readConfig, type Services } from "#gateway";

export type Output = { json?: boolean };

/** What a task did, as data and in words. */
export type Answer = [data: object, text: string];

export const warnings = (): ReturnType<typeof createLogger> => createLogger("warn", process.stderr.fd);

export function print({ json }: Output, [data, text]: Answer): void {
  console.log(json ? JSON.stringify(data) : text);
}

export function requireParent(path: string): void {
  if (!existsSync(dirname(path))) throw new Error(`There is no folder ${dirname(path)}. Make it first.`);
}

/** Runs one task as a replica would, and prints its answer as text or as JSON. */
export async function operate(output: Output, task: (services: Services) => Promise<Answer>): Promise<void> {
  const services = await openServices(readConfig(process.env), warnings());
  try {
    print(output, await task(services));
  } finally {
    await services.close();
  }
}

/** Runs a task as the database's owner. It must work with and without row-level security (a superuser). */
export async function asOwner<T>(ownerUrl: string, task: (db: Database) => Promise<T>): Promise<T> {
  const db = new Database(ownerUrl, warnings(), 2, openPool);
  try {
    await db.ping().catch((error: NodeJS.ErrnoException) => {
      throw new Error(`Cannot connect with MIGRATION_DATABASE_URL: ${error.message || error.code}`);
    });
    return await task(db);
  } finally {
    await db.close();
  }
}
