import { randomBytes, randomInt } from "node:crypto";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { liveProcess } from "./processes.ts";

export type Claim = { release(): void } | { heldBy: number };

const ATTEMPTS = 5;

/**
 * Takes a folder for this process alone. Node has no flock, so each contender leaves a file that names it and then
 * looks for others: of two that overlap, at least one sees the other. A dead process's file counts for nothing.
 */
export async function claimFolder(dir: string): Promise<Claim> {
  for (let attempt = 1; ; attempt++) {
    const mine = `${claimPrefix(dir, process.pid)}${randomBytes(4).toString("hex")}`;
    const release = (): void => rmSync(join(dir, mine), { force: true });
    writeFileSync(join(dir, mine), "", { mode: 0o600 });
    const rival = findRival(dir, mine);
    if (rival === undefined) return { release };
    release();
    if (attempt === ATTEMPTS) return { heldBy: rival };
    // Two that start together may both step back; a random pause lets one of them through.
    await delay(randomInt(10, 80));
  }
}

// The name includes the folder's inode, so a claim file in a copy of the folder does not count.
function claimPrefix(dir: string, pid: number): string {
  return `.claim-${pid}-${liveProcess(pid)?.startedAt}-${statSync(dir, { bigint: true }).ino}-`;
}

function findRival(dir: string, mine: string): number | undefined {
  for (const name of readdirSync(dir)) {
    if (!name.startsWith(".claim-") || name === mine) continue;
    const pid = Number(name.split("-")[1]);
    if (name.startsWith(claimPrefix(dir, pid))) return pid;
    rmSync(join(dir, name), { force: true });
  }
  return undefined;
}
