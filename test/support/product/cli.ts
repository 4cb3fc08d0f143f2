import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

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
