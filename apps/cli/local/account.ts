import { execFileSync, type SpawnOptions } from "node:child_process";
import { closeSync, existsSync, openSync, statSync } from "node:fs";

export interface Account {
  uid: number;
  gid: number;
}

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Postgres refuses to run as root. Gives the account to run it as, or undefined if we are not root. */
export function postgresAccount(dataDir?: string): Account | undefined {
  if (!isRoot()) return undefined;
  const owner = dataDir && existsSync(dataDir) ? statSync(dataDir) : undefined;
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };
  const account = lookUp("postgres") ?? lookUp("nobody");
  if (!account) throw new Error("Postgres cannot run as root, and there is no user postgres or nobody to run it as.");
  return account;
}

function lookUp(name: string): Account | undefined {
  // On macOS the user `nobody` is -2, which `id` prints unsigned and spawn needs signed.
  const id = (flag: string): number =>
    Number(execFileSync("id", [flag, name], { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] })) | 0;
  try {
    return { uid: id("-u"), gid: id("-g") };
  } catch {
    return undefined;
  }
}

export function handOver(dir: string, account: Account | undefined): void {
  if (!account || statSync(dir).uid === account.uid >>> 0) return;
  execFileSync("chown", ["-R", `${account.uid >>> 0}:${account.gid >>> 0}`, dir], { stdio: "pipe" });
}

/**
 * Calls `start` with the path by which a Postgres program reaches `dir`, and the options to spawn it with.
 *
 * Root's folders are often closed to the account (/root, anything from mkdtemp). On Linux the program inherits `dir`
 * already open and goes in through /proc/self/fd, which asks nothing of the folders above, so they stay closed.
 */
export function enterFolder<T>(
  dir: string,
  account: Account | undefined,
  output: number | "pipe",
  start: (path: string, options: SpawnOptions) => T,
): T {
  const inherited = Object.entries(process.env).filter(([name]) => /^(PATH|(DY)?LD_LIBRARY_PATH)$/.test(name));
  const options: SpawnOptions = {
    ...account,
    cwd: "/",
    env: { ...Object.fromEntries(inherited), LC_ALL: "C", TZ: "UTC" },
    // Outside the terminal's process group, Ctrl-C reaches only the caller, which stops things in order.
    detached: true,
  };
  if (!account || process.platform !== "linux") return start(dir, { ...options, stdio: ["ignore", output, output] });
  const folder = openSync(dir, "r");
  try {
    return start("/proc/self/fd/3", { ...options, stdio: ["ignore", output, output, folder] });
  } finally {
    closeSync(folder);
  }
}
