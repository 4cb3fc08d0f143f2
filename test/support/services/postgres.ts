import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { startCluster } from "../../../apps/cli/local/cluster.ts";
import { DATABASE, ensureOwner } from "../../../apps/cli/local/owner.ts";
import { dockerRuns } from "./docker.ts";

export interface PostgresServer {
  superuserUrl: string;
  ownerPassword: string;
  stop(): Promise<void>;
}

// Nothing here has to outlive a crash, and no query runs long enough to repay compiling it.
const SETTINGS = ["fsync=off", "synchronous_commit=off", "full_page_writes=off", "jit=off"];

/** A throwaway server with the role `countersign_owner` and its database `countersign`. */
export async function startPostgres(): Promise<PostgresServer> {
  return (await dockerRuns()) ? inContainer() : asProcess();
}

async function inContainer(): Promise<PostgresServer> {
  const { GenericContainer, Wait } = await import("testcontainers");
  const password = randomBytes(16).toString("hex");
  const ownerPassword = randomBytes(16).toString("hex");
  const container = await new GenericContainer("postgres:17-alpine")
    .withEnvironment({ POSTGRES_PASSWORD: password })
    .withCommand(["postgres", "-c", "max_connections=300", ...SETTINGS.flatMap((setting) => ["-c", setting])])
    .withExposedPorts(5432)
    // The image starts the server once to set it up, and then again for good.
    .withWaitStrategy(Wait.forLogMessage("database system is ready to accept connections", 2))
    .start();
  const superuserUrl = `postgres://postgres:${password}@${container.getHost()}:${container.getMappedPort(5432)}/${DATABASE}`;
  await ensureOwner(superuserUrl, ownerPassword);
  return { superuserUrl, ownerPassword, stop: async () => void (await container.stop()) };
}

async function asProcess(): Promise<PostgresServer> {
  const dir = await mkdtemp(join(tmpdir(), "countersign-postgres-"));
  const cluster = await startCluster(dir);
  const client = new pg.Client(cluster.superuserUrl);
  await client.connect();
  for (const setting of SETTINGS) await client.query(`alter system set ${setting}`);
  await client.query("select pg_reload_conf()");
  await client.end();
  return {
    superuserUrl: cluster.superuserUrl,
    ownerPassword: new URL(cluster.ownerUrl).password,
    async stop() {
      await cluster.stop();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
