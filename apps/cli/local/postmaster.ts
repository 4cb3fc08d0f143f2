import { spawn } from "node:child_process";
import { closeSync, fstatSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Account, enterFolder } from "./account.ts";
import { freePort, isPortFree } from "./ports.ts";
import { liveProcess, signalIfAlive } from "./processes.ts";

export interface Postmaster {
  port: number;
  stop(): Promise<void>;
}

const POLL_MS = 25;
const RETRY_MS = 250;
const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 30_000;
const MARK = "cluster_name=countersign-";
// Errors worth a retry: a killed server's backends linger, and a port may be taken just before we bind it.
const PASSING_FAILURE = /pre-existing shared memory block|lock file .* already exists|could not bind/;

/** Runs the Postgres server on `dataDir`, which the caller has claimed, and waits until it takes connections. */
export async function startPostmaster(
  bin: string,
  dataDir: string,
  preferredPort: number | undefined,
  account?: Account,
): Promise<Postmaster> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  for (;;) {
    await clearPredecessor(dataDir);
    const port = preferredPort && (await isPortFree(preferredPort)) ? preferredPort : await freePort();
    const outcome = await launch(bin, dataDir, port, deadline, account);
    if ("stop" in outcome) return outcome;
    if (Date.now() > deadline || !PASSING_FAILURE.test(outcome.log)) {
      throw new Error(`Postgres did not start in ${dataDir}:\n${outcome.log}`);
    }
    await delay(RETRY_MS);
  }
}

async function launch(
  bin: string,
  dataDir: string,
  port: number,
  deadline: number,
  account?: Account,
): Promise<Postmaster | { log: string }> {
  const settings = [
    markOf(dataDir),
    `port=${port}`,
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "max_connections=300",
  ];
  const logFile = `${dataDir}.log`;
  const log = openSync(logFile, "a", 0o600);
  const logStart = fstatSync(log).size;
  const child = enterFolder(dataDir, account, log, (path, options) =>
    spawn(join(bin, "postgres"), ["-D", path, ...settings.flatMap((setting) => ["-c", setting])], options),
  );
  closeSync(log);

  let spawnError = "";
  child.on("error", (error) => {
    spawnError = error.message;
  });
  const running = (): boolean => !spawnError && child.exitCode === null && child.signalCode === null;
  const stopAtExit = (): boolean => child.kill("SIGINT");
  process.once("exit", stopAtExit);
  const stop = async (): Promise<void> => {
    await shutDown((signal) => child.kill(signal), running);
    process.off("exit", stopAtExit);
  };

  while (running() && Date.now() < deadline) {
    const { pid, status } = readPidFile(dataDir);
    if (pid === child.pid && status === "ready") return { port, stop };
    await delay(POLL_MS);
  }
  await stop();
  return { log: spawnError || readFileSync(logFile).subarray(logStart).toString().trim() };
}

/** After `kill -9` there may be a server that nobody owns, or a pid file whose number now means another process. */
async function clearPredecessor(dataDir: string): Promise<void> {
  const { pid } = readPidFile(dataDir);
  const commandLine = (): string => liveProcess(pid)?.commandLine ?? "";
  const isOurs = (): boolean => commandLine().includes(`${markOf(dataDir)} `);
  if (isOurs()) await shutDown((signal) => signalIfAlive(pid, signal), isOurs);
  if (/(^|\/)postgres( |$)/.test(commandLine()) && !commandLine().includes(MARK)) {
    throw new Error(
      `A Postgres server that Countersign did not start (process ${pid}) holds ${dataDir}. Stop it first.`,
    );
  }
  // Backends that linger are still noticed: Postgres finds their shared memory by the folder's inode.
  rmSync(join(dataDir, "postmaster.pid"), { force: true });
}

/** To Postgres SIGINT is a clean stop that does not wait for clients, and SIGQUIT one that needs recovery. */
async function shutDown(send: (signal: NodeJS.Signals) => void, running: () => boolean): Promise<void> {
  for (const signal of ["SIGINT", "SIGQUIT", "SIGKILL"] as const) {
    if (!running()) return;
    send(signal);
    const deadline = Date.now() + STOP_TIMEOUT_MS;
    while (running() && Date.now() < deadline) await delay(POLL_MS);
  }
}

/** A mark in the server's command line, which tells it from the server of any other folder, even a copy. */
function markOf(dataDir: string): string {
  const { dev, ino } = statSync(dataDir, { bigint: true });
  return `${MARK}${dev}-${ino}`;
}

function readPidFile(dataDir: string): { pid: number; status?: string } {
  try {
    const lines = readFileSync(join(dataDir, "postmaster.pid"), "utf8").split("\n");
    return { pid: Number(lines[0]), status: lines[7]?.trim() };
  } catch {
    return { pid: 0 };
  }
}
