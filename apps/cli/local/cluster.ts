import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { handOver, postgresAccount } from "./account.ts";
import { claimFolder } from "./claim.ts";
import { initdb, removeUnfinished, SUPERUSER } from "./initdb.ts";
import { DATABASE, ensureOwner, OWNER_ROLE } from "./owner.ts";
import { startPostmaster } from "./postmaster.ts";
import { findPostgres } from "./programs.ts";

/** Each URL names the database `countersign`. */
export interface Cluster {
  superuserUrl: string;
  ownerUrl: string;
  /** Its role does not exist until `countersign migrate` creates it. */
  runtimeUrl: string;
  stop(): Promise<void>;
}

const RUNTIME_ROLE = "countersign_app";

const Settings = z.object({
  passwords: z.object({ superuser: z.string(), owner: z.string(), runtime: z.string() }),
  port: z.int().min(1).max(65_535).optional(),
});
type Settings = z.infer<typeof Settings>;

/**
 * Starts a private Postgres cluster on loopback, and holds `dir` against other processes until `stop`.
 * It keeps `postgres/`, `postgres.json` and `postgres.log` there; the rest of the folder is the caller's.
 */
export async function startCluster(dir: string): Promise<Cluster> {
  const folder = resolve(dir);
  await mkdir(folder, { recursive: true, mode: process.platform === "linux" ? 0o700 : 0o711 });
  const claim = await claimFolder(folder);
  if ("heldBy" in claim) {
    throw new Error(`${folder} is in use by process ${claim.heldBy}. Stop that process, or choose another folder.`);
  }
  try {
    const cluster = await startClaimed(join(folder, "postgres"));
    return { ...cluster, stop: () => cluster.stop().finally(claim.release) };
  } catch (error) {
    claim.release();
    throw error;
  }
}

async function startClaimed(dataDir: string): Promise<Cluster> {
  const settingsFile = `${dataDir}.json`;
  const exists = existsSync(dataDir);
  const { passwords, port } = exists ? await readSettings(settingsFile) : newSettings();
  const account = postgresAccount(dataDir);
  const major = exists ? Number(await readFile(join(dataDir, "PG_VERSION"), "utf8")) : undefined;
  const bin = await findPostgres(major, account);

  await removeUnfinished(dataDir);
  if (!exists) {
    await writeSettings(settingsFile, { passwords });
    await initdb(bin, dataDir, passwords.superuser, account);
  }
  handOver(dataDir, account);

  const server = await startPostmaster(bin, dataDir, port, account);
  const url = (role: string, password: string): string =>
    `postgres://${role}:${password}@127.0.0.1:${server.port}/${DATABASE}`;
  const cluster: Cluster = {
    superuserUrl: url(SUPERUSER, passwords.superuser),
    ownerUrl: url(OWNER_ROLE, passwords.owner),
    runtimeUrl: url(RUNTIME_ROLE, passwords.runtime),
    stop: server.stop,
  };
  try {
    if (server.port !== port) await writeSettings(settingsFile, { passwords, port: server.port });
    await ensureOwner(cluster.superuserUrl, passwords.owner);
    return cluster;
  } catch (error) {
    await server.stop();
    throw error;
  }
}

function newSettings(): Settings {
  const password = (): string => randomBytes(24).toString("hex");
  return { passwords: { superuser: password(), owner: password(), runtime: password() } };
}

async function readSettings(file: string): Promise<Settings> {
  try {
    return Settings.parse(JSON.parse(await readFile(file, "utf8")));
  } catch (cause) {
    const message = `${file} should hold the cluster's passwords and cannot be read. Restore it, or choose another folder.`;
    throw new Error(message, { cause });
  }
}

async function writeSettings(file: string, settings: Settings): Promise<void> {
  await writeFile(`${file}.next`, `${JSON.stringify(settings, null, 2)}\n`, { mode: 0o600, flush: true });
  await rename(`${file}.next`, file);
}
