import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { freePort } from "./ports.ts";

export const CLI = fileURLToPath(new URL("../../../dist/cli.js", import.meta.url));

/** Starts the built CLI with no more environment than it is given. */
export function startCli(args: string[], env = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { env: { PATH: process.env.PATH, ...env } });
  const running = { child, stdout: "", stderr: "", exited: once(child, "close").then(([code]) => code) };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    running.stdout += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    running.stderr += text;
  });
  return running;
}

export async function runCli(args: string[], env = {}) {
  const running = startCli(args, env);
  running.child.stdin.end();
  const code = await running.exited;
  return { code, stdout: running.stdout, stderr: running.stderr };
}

/** `countersign serve`, once it is ready. */
export async function startReplica(env, port?: number) {
  const chosen = port ?? (await freePort());
  const url = `http://127.0.0.1:${chosen}`;
  const running = startCli(["serve", "--port", String(chosen)], env);
  const ready = () =>
    fetch(`${url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );
  await vi.waitUntil(async () => running.child.exitCode !== null || (await ready()), { timeout: 60_000 });
  if (running.child.exitCode !== null) throw new Error(`The replica did not start:\n${running.stderr}`);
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
