import type { TestProject } from "vitest/node";
import { startPostgres } from "./postgres.ts";
import { startRedis } from "./redis.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** As the superuser. */
    postgresUrl: string;
    /** Of the role `countersign_owner`. */
    ownerPassword: string;
    redisUrl: string;
  }
}

/** Starts the servers that all test files share. If one cannot be had, the run fails. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const postgres = await startPostgres();
  const redis = await startRedis().catch(async (error: unknown) => {
    await postgres.stop();
    throw error;
  });
  project.provide("postgresUrl", postgres.superuserUrl);
  project.provide("ownerPassword", postgres.ownerPassword);
  project.provide("redisUrl", redis.url);
  return async () => {
    await Promise.all([postgres.stop(), redis.stop()]);
  };
}
