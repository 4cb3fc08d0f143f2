import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { cp, mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram } from "../../../apps/cli/local/programs.ts";
import { run } from "../product/processes.ts";

const MANIFESTS = fileURLToPath(new URL("../../outside-tools", import.meta.url));
const CACHE = fileURLToPath(new URL("../../../node_modules/.cache", import.meta.url));
/** The Node of the image. The Inspector needs 22.19 or later. */
export const LATER_NODE = 24;

/** Time for a first run to install Node and the tools. */
export const INSTALL_TIMEOUT_MS = 600_000;

/** The tools of test/outside-tools, and a Node that can run them. Either is installed if it is missing. */
export async function findOutsideTools() {
  const [node, folder] = await Promise.all([findNode(LATER_NODE), install()]);
  return { node, script: (name: string) => join(folder, "node_modules/.bin", name) };
}

/** The hosts of test/outside-tools/hosts. None may be started outside test/support/hosts/isolation.ts. */
export async function findRealHosts() {
  const [node, folder] = await Promise.all([findNode(LATER_NODE), install(join(MANIFESTS, "hosts"), "include")]);
  return { node, modules: join(folder, "node_modules") };
}

export function findNode(major: number): Promise<string> {
  return findProgram({
    id: `node-${major}`,
    title: `Node ${major}`,
    executables: ["node"],
    folders: () => [dirname(process.execPath), ...runnerNodes(), `/opt/homebrew/opt/node@${major}/bin`],
    accepts: (_path, version) => version.startsWith(`v${major}.`),
    packages: { conda: `nodejs=${major}`, brew: [`node@${major}`] },
  });
}

/** GitHub's runners have no micromamba, and keep several releases of Node off PATH. */
function runnerNodes(): string[] {
  const releases = process.env.RUNNER_TOOL_CACHE && join(process.env.RUNNER_TOOL_CACHE, "node");
  if (!releases || !existsSync(releases)) return [];
  return readdirSync(releases).map((version) => join(releases, version, process.arch, "bin"));
}

/** The tools' optional packages are native code for the Inspector's web page and for the user's keychain. */
async function install(manifests = MANIFESTS, optional: "omit" | "include" = "omit"): Promise<string> {
  const lock = await readFile(join(manifests, "package-lock.json"));
  const folder = join(CACHE, `outside-tools-${createHash("sha256").update(lock).digest("hex").slice(0, 16)}`);
  if (existsSync(folder)) return folder;

  await mkdir(CACHE, { recursive: true });
  // The folder appears whole, so neither an interrupted run nor two at once can leave half of it.
  const staging = await mkdtemp(`${folder}-`);
  try {
    await cp(manifests, staging, { recursive: true });
    const flags = ["--include=dev", `--${optional}=optional`, "--ignore-scripts", "--no-audit", "--no-fund"];
    await run("npm", ["ci", "--prefix", staging, "--prefer-offline", "--loglevel=error", ...flags], { cwd: staging });
    await rename(staging, folder).catch((error) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return folder;
}

/** GitHub's own OpenAPI description, as text. */
export async function githubDescription(): Promise<string> {
  return readFile(join(await install(), "node_modules/@octokit/openapi/generated/api.github.com.json"), "utf8");
}
