import { execFile } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { type Account, postgresAccount } from "./account.ts";
import { installedFolders, installers, type Packages } from "./install.ts";

export interface Program {
  /** Names the folder that it is installed into. */
  id: string;
  /** Names it in messages. */
  title: string;
  executables: string[];
  /** Where to look besides PATH and the usual places. */
  folders?: () => string[];
  /** Who must be able to run it, if not ourselves. */
  account?: Account;
  /** What makes it print its version, if not `--version`. */
  versionArgument?: string;
  /** Judges a candidate by its real path and by the version that it printed. */
  accepts?: (path: string, version: string) => boolean;
  packages: Packages;
}

const OLDEST_POSTGRES = 15;
const HOMEBREW_PREFIXES = ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"];

/** The folder that holds `postgres`, `initdb` and `pg_dump`. Existing data needs the `major` version that wrote it. */
export async function findPostgres(major?: number, account = postgresAccount()): Promise<string> {
  const postgres = await findProgram({
    id: major ? `postgres-${major}` : "postgres",
    title: major ? `Postgres ${major}` : `Postgres ${OLDEST_POSTGRES} or later`,
    executables: ["postgres"],
    folders: () => [
      ...installedFolders("postgres"),
      ...binFolders("/usr/lib/postgresql"),
      ...binFolders("/usr", "pgsql-"),
      ...HOMEBREW_PREFIXES.flatMap((prefix) => binFolders(join(prefix, "opt"), "postgresql")),
      ...binFolders("/Applications/Postgres.app/Contents/Versions"),
    ],
    account,
    accepts(path, version) {
      const found = Number(/\(PostgreSQL\) (\d+)/.exec(version)?.[1]);
      return (major ? found === major : found >= OLDEST_POSTGRES) && existsSync(join(dirname(path), "initdb"));
    },
    packages: major
      ? { conda: `postgresql=${major}`, apt: `postgresql-${major}`, brew: [`postgresql@${major}`] }
      : { conda: `postgresql>=${OLDEST_POSTGRES}`, apt: "postgresql", brew: ["postgresql@17"] },
  });
  return dirname(realpathSync(postgres));
}

/** The path of a working executable: the machine's own, or else one installed now with what the machine has. */
export async function findProgram(program: Program): Promise<string> {
  const present = await search(program);
  if (present) return present;
  const all = installers(program.id, program.packages);
  const usable = all.filter((installer) => installer.present);
  for (const installer of usable) {
    process.stderr.write(`${program.title} was not found. Installing it with ${installer.name}.\n`);
    await installer.install().catch((error: Error) => process.stderr.write(`${error.message}\n`));
    const installed = await search(program);
    if (installed) return installed;
  }
  const advice = usable.at(-1) ?? (process.platform === "darwin" ? all.at(-1) : all[0]);
  throw new Error(
    `${program.title} is needed and could not be installed. Run this, then try again: ${advice?.command}`,
  );
}

async function search(program: Program): Promise<string | undefined> {
  const folders = new Set([
    ...(process.env.PATH ?? "").split(delimiter),
    ...installedFolders(program.id),
    ...(program.folders?.() ?? []),
    ...usualFolders(),
  ]);
  for (const folder of [...folders].filter(isAbsolute)) {
    for (const executable of program.executables) {
      // Redis chooses its behaviour by the name that it is run under, so a symlink is not resolved.
      const path = join(folder, executable);
      if (existsSync(path) && (await works(program, path))) return path;
    }
  }
  return undefined;
}

async function works(program: Program, path: string): Promise<boolean> {
  try {
    const options = { ...program.account, cwd: "/", timeout: 30_000 };
    const { stdout } = await promisify(execFile)(path, [program.versionArgument ?? "--version"], options);
    return program.accepts?.(realpathSync(path), stdout) ?? true;
  } catch {
    return false;
  }
}

function usualFolders(): string[] {
  const condaRoots = [
    process.env.CONDA_PREFIX,
    process.env.MAMBA_ROOT_PREFIX,
    "/opt/conda",
    ...["micromamba", ".local/share/mamba", "miniforge3", "miniconda3"].map((name) => join(homedir(), name)),
  ].filter((root): root is string => Boolean(root));
  return [
    "/usr/bin",
    ...HOMEBREW_PREFIXES.map((prefix) => join(prefix, "bin")),
    ...condaRoots.flatMap((root) => [join(root, "bin"), ...binFolders(join(root, "envs"))]),
  ];
}

/** `parent/NAME/bin` for each NAME that begins with `prefix`, highest version first. */
function binFolders(parent: string, prefix = ""): string[] {
  try {
    return readdirSync(parent)
      .filter((name) => name.startsWith(prefix))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => join(parent, name, "bin"));
  } catch {
    return [];
  }
}
