import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

export interface LiveProcess {
  /** Opaque. Tells a process from a later one that was given the same id. */
  startedAt: string;
  commandLine: string;
}

/** Gives nothing for a process that has ended, even while it waits to be reaped. */
export function liveProcess(pid: number): LiveProcess | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  try {
    return process.platform === "linux" ? fromProc(pid) : fromPs(pid);
  } catch {
    return undefined;
  }
}

function fromProc(pid: number): LiveProcess | undefined {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  // proc(5): the name in brackets may hold spaces. The state is field 3 and the start time is field 22.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (fields[0] === "Z" || fields[0] === "X") return undefined;
  return {
    startedAt: fields[19] ?? "",
    commandLine: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " "),
  };
}

function fromPs(pid: number): LiveProcess | undefined {
  const column = (name: string): string =>
    execFileSync("ps", ["-ww", "-o", `${name}=`, "-p", String(pid)], {
      encoding: "utf8",
      env: { PATH: "/bin:/usr/bin", LC_ALL: "C", TZ: "UTC" },
      stdio: ["ignore", "pipe", "ignore"],
    }).trim();
  if (column("state").startsWith("Z")) return undefined;
  return { startedAt: column("lstart").replace(/\W/g, ""), commandLine: column("args") };
}

export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
