import type { TestProject } from "vitest/node";
import { startPostgres } from "./postgres.ts";
import { startRedis } from "./redis.ts";
import { createTemplate } from "./template.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** As the superuser. */
    postgresUrl: string;
    /** Of the role `countersign_owner`. */
    ownerPassword: string;
    /** The name of a database that has had every migration. */
    migratedTemplate: string;
    redisUrl: string;
  }
}

/** Starts the servers that all test files share. If one cannot be had, the run fails. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const postgres = await startPostgres();
  const giveUp = async (error: unknown): Promise<never> => {
    await postgres.stop();
    throw error;
  };
  project.provide("migratedTemplate", await createTemplate(postgres).catch(giveUp));
  const redis = await startRedis().catch(giveUp);
  project.provide("postgresUrl", postgres.superuserUrl);
  project.provide("ownerPassword", postgres.ownerPassword);
  project.provide("redisUrl", redis.url);
  return async () => {
    await Promise.all([postgres.stop(), redis.stop()]);
  };
}
