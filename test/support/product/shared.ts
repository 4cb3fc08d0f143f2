import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { createDatabaseOn } from "../services/new-database.ts";
import { freePort } from "./ports.ts";
import { GATEWAY_ENV, replicaEnv, startReplica } from "./replica.ts";

declare module "vitest" {
  interface ProvidedContext {
    sharedProduct: {
      database: { role: string; superuserUrl: string; ownerUrl: string; runtimeUrl: string };
      env: Record<string, string>;
      replicas: { url: string; port: number; pid: number; logFile: string }[];
    };
  }
}

/** Starts the two replicas that `useProduct` gives to every file. It runs after the setup of Postgres and Redis. */
export default async function setup(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  // A run of unit tests alone has no use for them.
  if (!project.vitest.state.getPaths().some((path) => path.startsWith(`${project.config.root}/test/`))) return;
  const services = project.getProvidedContext();
  const database = await createDatabaseOn(services, true);
  const port = await freePort();
  const env = { ...replicaEnv(database, services.redisUrl, `http://127.0.0.1:${port}`), ...GATEWAY_ENV };
  const dir = await mkdtemp(join(tmpdir(), "countersign-logs-"));
  const starts = await Promise.allSettled(
    [port, undefined].map(async (at, index) => {
      const logFile = join(dir, `${index}.log`);
      return { ...(await startReplica(env, at, logFile)), logFile };
    }),
  );
  const replicas = starts.flatMap((start) => (start.status === "fulfilled" ? [start.value] : []));
  const stop = async () => {
    await Promise.all(replicas.map((replica) => replica.stop()));
    await rm(dir, { recursive: true, force: true });
  };
  const failed = starts.find((start) => start.status === "rejected");
  if (failed) {
    await stop();
    throw failed.reason;
  }
  project.provide("sharedProduct", {
    database,
    env,
    replicas: replicas.map(({ url, port, pid, logFile }) => ({ url, port, pid, logFile })),
  });
  return stop;
}
