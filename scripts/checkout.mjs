import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** @param {string} path from the root @returns {any} */
export function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}

/** @param {string} folder from the root @returns {string[]} every file below it, from the root, in a fixed order */
export function filesUnder(folder) {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter((entry) => entry.name !== "node_modules")
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(`${folder}/${entry.name}`) : `${folder}/${entry.name}`))
    .sort();
}

/** @param {string} path @returns {boolean} */
export function isTestFile(path) {
  return /\.test\.tsx?$/.test(path);
}

/**
 * Runs a program at the root and passes signals on to it. If it fails, this process ends the same way.
 * @param {string} program @param {string[]} args @param {import("node:child_process").StdioOptions} stdio
 * @returns {Promise<void>}
 */
export async function runOrExit(program, args, stdio = "inherit") {
  const child = spawn(program, args, { cwd: root, stdio });
  const forward = (signal) => child.kill(signal);
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of signals) process.on(signal, forward);
  const status = await new Promise((resolve, reject) => {
    child.once("error", reject).once("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal]));
  });
  for (const signal of signals) process.off(signal, forward);
  if (status !== 0) process.exit(status);
}
