import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { CLI } from "../test/support/product/cli.ts";
import { freePort } from "../test/support/product/ports.ts";
import { Product } from "../test/support/product/product.ts";

export const peerFile = (name: string): string => fileURLToPath(new URL(`peers/${name}`, import.meta.url));

function listens(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A server for the rest of the test. It logs to a file, since reading a pipe would cost the load's own process. */
export async function startServer(command: (port: number) => string[], env = {}, given?: number) {
  const port = given ?? (await freePort());
  const folder = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const log = openSync(join(folder, "log"), "w");
  const [program, ...args] = command(port);
  const child = spawn(program, args, {
    env: { PATH: process.env.PATH, NODE_ENV: "production", PORT: String(port), ...env },
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await exited;
    rmSync(folder, { recursive: true });
  }, 60_000);
  await vi.waitUntil(async () => child.exitCode !== null || (await listens(port)), { timeout: 60_000 });
  if (child.exitCode !== null) throw new Error(`${args[0]} did not start:\n${readFileSync(join(folder, "log"))}`);
  return {
    url: `http://127.0.0.1:${port}`,
    residentBytes: () => 1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)])),
  };
}

export const startPeer = (name: string, env = {}) => startServer(() => [process.execPath, peerFile(name)], env);

/** The product as it ships, with sign-in, policy, limits and logging on. The limits are set above the load. */
export async function startProduct({
  replicas = 1,
  env = {},
  isPostgresAway = false,
  cli = CLI,
  database: given = undefined,
} = {}) {
  const product = await new Product().start({
    replicas: 0,
    database: given,
    env: { OUTBOUND_ALLOW: "127.0.0.1", LIMIT_REQUESTS_PER_MINUTE: "10000000", ...env },
  });
  onTestFinished(() => product.stop(), 120_000);
  for (const setting of ["fsync", "synchronous_commit", "full_page_writes"])
    await product.sql(`alter system set ${setting} = on`);
  await product.sql("select pg_reload_conf()");
  const database = new URL(product.env.DATABASE_URL);
  if (isPostgresAway) database.port = new URL((await startPeer("distance.mjs", { TARGET: database.port })).url).port;
  const serving = { ...product.env, DATABASE_URL: database.href };
  const profile = process.env.BENCH_PROFILES ? ["--cpu-prof", `--cpu-prof-dir=${process.env.BENCH_PROFILES}`] : [];
  const servers = [];
  for (let index = 0; index < replicas; index++) {
    const port = index === 0 ? Number(new URL(product.origin).port) : undefined;
    servers.push(await startServer(() => [process.execPath, ...profile, cli, "serve"], serving, port));
  }
  return { product, servers, databaseUrl: database.href };
}
