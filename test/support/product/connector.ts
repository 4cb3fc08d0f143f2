import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { startCli } from "./cli.ts";

/** Starts `countersign connect` with this file. It does not wait for a link. */
export function launchConnector(url: string, token: string, file: object, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "countersign-connector-"));
  const config = join(folder, "mcp.json");
  writeFileSync(config, JSON.stringify(file));
  const running = startCli(["connect", "--url", url, "--config", config], {
    COUNTERSIGN_CONNECTOR_TOKEN: token,
    ...env,
  });
  const exited = running.exited.finally(() => rmSync(folder, { recursive: true }));
  const links = () => running.stderr.match(/ Connected to /g)?.length ?? 0;
  return {
    child: running.child,
    exited,
    log: () => running.stderr,
    /** Waits until the gateway has welcomed it so many times. */
    async connected(times = 1) {
      await vi.waitUntil(() => links() >= times || running.child.exitCode !== null, { timeout: 60_000, interval: 20 });
      if (links() < times) throw new Error(`The connector ended:\n${running.stderr}`);
    },
    stop(signal: NodeJS.Signals = "SIGTERM") {
      running.child.kill(signal);
      return exited;
    },
  };
}

export async function startConnector(url: string, token: string, file: object, env = {}) {
  const connector = launchConnector(url, token, file, env);
  await connector.connected();
  return connector;
}

/** A process that has ended does not count, even if nothing has collected it yet. */
export const isRunning = (pid: number) =>
  /^[^Z]/.test(String(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`]).stdout).trim());
