import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isRoot } from "./account.ts";
import { claimFolder } from "./claim.ts";

/** What each package manager calls a program. One that lacks it is left out. */
export interface Packages {
  conda?: string;
  /** One name, or several with spaces between them. */
  apt?: string;
  brew?: string[];
}

export interface Installer {
  name: string;
  /** The same installation, for a person to run. */
  command: string;
  /** Whether the machine has this package manager. */
  present: boolean;
  install(): Promise<void>;
}

// Root installs outside its home, where the account that runs Postgres can reach the programs.
const SHARED_PROGRAMS = "/var/cache/countersign";
const COMPLETE = ".complete";

function programsFolder(): string {
  if (process.env.COUNTERSIGN_PROGRAMS) return process.env.COUNTERSIGN_PROGRAMS;
  return isRoot() ? SHARED_PROGRAMS : join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "countersign");
}

/** Where earlier installations from conda-forge left the program `id`. One that was cut short does not count. */
export function installedFolders(id: string): string[] {
  return [programsFolder(), SHARED_PROGRAMS]
    .filter((folder) => existsSync(join(folder, id, COMPLETE)))
    .map((folder) => join(folder, id, "bin"));
}

/** In order of preference: conda-forge first, because it needs no privilege and starts no system service. */
export function installers(id: string, packages: Packages): Installer[] {
  return [
    ...(packages.conda ? [micromamba(id, packages.conda)] : []),
    ...(packages.apt ? [apt(packages.apt)] : []),
    ...(packages.brew ? [homebrew(packages.brew)] : []),
  ];
}

function micromamba(id: string, spec: string): Installer {
  const program = process.env.MAMBA_EXE || "micromamba";
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const prefix = join(programsFolder(), id);
  return {
    name: `micromamba, from conda-forge, into ${prefix}`,
    command: `micromamba create --yes --name countersign-${id} ${channel.join(" ")} '${spec}'`,
    present: answers(program),
    async install() {
      await inTurn(programsFolder(), async () => {
        if (existsSync(join(prefix, COMPLETE))) return;
        rmSync(prefix, { recursive: true, force: true });
        await run([program, "create", "--yes", "--quiet", "--prefix", prefix, ...channel, spec]);
        writeFileSync(join(prefix, COMPLETE), "");
      });
    },
  };
}

function apt(name: string): Installer {
  const asRoot = isRoot() ? [] : ["sudo", "--non-interactive"];
  const aptGet = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300", "-q"];
  return {
    name: "apt",
    command: `${isRoot() ? "" : "sudo "}apt-get install ${name}`,
    present: answers("apt-get"),
    async install() {
      if (!isRoot() && !answers(...asRoot, "apt-get")) throw new Error("apt needs root, or sudo without a password.");
      // `apt-get update` does not wait for another process's lock, so our own runs take turns.
      await inTurn(join(programsFolder(), "apt"), async () => {
        // One unreachable source fails the update, though the others may well have the package.
        await run([...aptGet, "update"]).catch(() => {});
        await run([...aptGet, "install", "--yes", "--no-install-recommends", ...name.split(" ")]);
      });
    },
  };
}

function homebrew(args: string[]): Installer {
  return {
    name: "Homebrew",
    command: `brew install ${args.join(" ")}`,
    present: answers("brew"),
    install: () => run(["brew", "install", ...args]),
  };
}

async function inTurn(dir: string, work: () => Promise<void>): Promise<void> {
  if (mkdirSync(programsFolder(), { recursive: true }) && isRoot()) chmodSync(programsFolder(), 0o755);
  mkdirSync(dir, { recursive: true });
  for (;;) {
    const claim = await claimFolder(dir);
    if ("release" in claim) return work().finally(claim.release);
    await delay(500);
  }
}

function answers(...[program = "", ...args]: string[]): boolean {
  return spawnSync(program, [...args, "--version"], { stdio: "ignore" }).status === 0;
}

async function run(command: string[]): Promise<void> {
  // A strict umask would hide the programs from the account that runs Postgres. Standard output is the caller's.
  const child = spawn("/bin/sh", ["-c", 'umask 022 && exec "$@"', "sh", ...command], { stdio: ["ignore", 2, 2] });
  const [code, signal] = await once(child, "exit");
  if (code !== 0) throw new Error(`\`${command.join(" ")}\` ended with ${code ?? signal}.`);
}
