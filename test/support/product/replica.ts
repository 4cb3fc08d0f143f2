import { randomBytes } from "node:crypto";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { startCli } from "./cli.ts";
import { freePort } from "./ports.ts";

/** Lets a replica reach the tests' services, and has it log all that it can, for the tests that search its log. */
export const GATEWAY_ENV = { OUTBOUND_ALLOW: "127.0.0.1", LOG_LEVEL: "debug" };

export const replicaEnv = ({ runtimeUrl }, redisUrl: string, origin: string) => ({
  DATABASE_URL: runtimeUrl,
  REDIS_URL: redisUrl,
  PUBLIC_URL: origin,
  SECRET_KEY: randomBytes(32).toString("hex"),
});

/** `countersign serve`, once it is ready. With `logFile`, other processes can read its log too. */
export async function startReplica(env, port?: number, logFile?: string) {
  const chosen = port ?? (await freePort());
  const url = `http://127.0.0.1:${chosen}`;
  const running = startCli(["serve", "--port", String(chosen)], env);
  if (logFile) {
    appendFileSync(logFile, "");
    for (const stream of [running.child.stdout, running.child.stderr])
      stream.on("data", (text) => appendFileSync(logFile, text));
  }
  const ready = () =>
    fetch(`${url}/readyz`, { signal: AbortSignal.timeout(10_000) }).then(
      ({ ok }) => ok,
      () => false,
    );
  // The global setup calls this too, and cannot use `vi.waitUntil`.
  for (const deadline = Date.now() + 60_000; !(await ready()); await pause(50)) {
    if (running.child.exitCode === null && Date.now() < deadline) continue;
    running.child.kill("SIGKILL");
    throw new Error(`The replica did not start:\n${running.stderr}`);
  }
  return {
    url,
    port: chosen,
    pid: running.child.pid,
    log: () => running.stdout + running.stderr,
    stop(signal: NodeJS.Signals = "SIGTERM") {
      running.child.kill(signal);
      return running.exited;
    },
  };
}

/** Gives a function that reads what was logged after this call. */
export function logSince(logFile: string) {
  const { size } = statSync(logFile);
  return () => readFileSync(logFile).subarray(size).toString();
}
