import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Account, enterFolder, handOver } from "./account.ts";

export const SUPERUSER = "postgres";

/** Builds the cluster beside `dataDir` and renames it into place, so that `dataDir` is whole or absent. */
export async function initdb(bin: string, dataDir: string, password: string, account?: Account): Promise<void> {
  const staging = await mkdtemp(stagingPrefix(dataDir));
  try {
    await writeFile(join(staging, "password"), password, { mode: 0o600 });
    handOver(staging, account);
    const child = enterFolder(staging, account, "pipe", (path, options) =>
      spawn(
        join(bin, "initdb"),
        [
          `--pgdata=${path}/data`,
          `--pwfile=${path}/password`,
          `--username=${SUPERUSER}`,
          "--auth=scram-sha-256",
          "--encoding=UTF8",
          "--no-locale",
        ],
        options,
      ),
    );
    let errors = "";
    child.stdout?.resume();
    child.stderr?.on("data", (chunk: Buffer) => {
      errors += chunk;
    });
    const [code] = await once(child, "close");
    if (code !== 0) {
      const hint = account ? `\nIt ran as user ${account.uid}, because Postgres does not run as root.` : "";
      throw new Error(`Could not create a Postgres cluster in ${dataDir}:\n${errors.trim()}${hint}`);
    }
    await rename(join(staging, "data"), dataDir);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

export async function removeUnfinished(dataDir: string): Promise<void> {
  for (const name of await readdir(dirname(dataDir))) {
    if (!name.startsWith(basename(stagingPrefix(dataDir)))) continue;
    // An initdb that outlived its parent may still be writing there. What is left goes at the next start.
    await rm(join(dirname(dataDir), name), { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
  }
}

function stagingPrefix(dataDir: string): string {
  return `${dataDir}.unfinished-`;
}
