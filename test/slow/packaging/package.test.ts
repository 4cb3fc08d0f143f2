import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { approved, file, filingsOf } from "../../support/compliance/filing.ts";
import { findNode, INSTALL_TIMEOUT_MS, LATER_NODE } from "../../support/conformance/outside-tools.ts";
import { announcementOf, DEMO_ENV, demoUser } from "../../support/product/demo.ts";
import { freePort } from "../../support/product/ports.ts";
import { launch, run } from "../../support/product/processes.ts";

const NOT_IN_A_CLONE = [".git", ".countersign", ".env", "dist", "node_modules"];
const OLDEST_NODE = 20;
const QUIETLY = ["--prefer-offline", "--no-audit", "--no-fund"];
// `npm test` exports its settings, this checkout's path among them. Those for reaching a registry are still needed.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_config_.*prefix|GIT_.*)$/i.test(name)),
);

let scratch: string;
const nodes: Record<number, string> = {};
/** Each way's command, and the package's folder. */
const installed: Record<string, { countersign: string; folder: string }> = {};

async function installFromTarball(clone: string) {
  await symlink(resolve("node_modules"), join(clone, "node_modules"));
  const tarball = (await run("npm", ["pack", "--silent", "--pack-destination", scratch], { cwd: clone, env })).trim();
  const project = join(scratch, "project");
  await mkdir(project);
  await writeFile(join(project, "package.json"), JSON.stringify({ name: "project", version: "1.0.0" }));
  await run("npm", ["install", ...QUIETLY, `../${tarball}`], { cwd: project, env });
  const modules = join(project, "node_modules");
  installed["npm pack"] = { countersign: join(modules, ".bin/countersign"), folder: join(modules, "countersign") };
}

async function installFromGit(clone: string) {
  const prefix = join(scratch, "global");
  await run("npm", ["install", "--global", "--install-links", "--prefix", prefix, ...QUIETLY, `git+file://${clone}`], {
    cwd: scratch,
    env,
  });
  installed.git = {
    countersign: join(prefix, "bin/countersign"),
    folder: join(prefix, "lib/node_modules/countersign"),
  };
}

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), "countersign-package-"));
  // Packing empties dist, which the other tests are running from, and git would not see what is not committed.
  const clone = join(scratch, "clone");
  for (const name of await readdir(".")) {
    if (!NOT_IN_A_CLONE.includes(name)) await cp(name, join(clone, name), { recursive: true });
  }
  const git = (...args: string[]) =>
    run("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", ...args], {
      cwd: clone,
      env,
    });
  await git("init");
  await git("add", ".");
  await git("commit", "--message", "The working tree");
  await Promise.all([
    installFromTarball(clone),
    installFromGit(clone),
    ...[OLDEST_NODE, LATER_NODE].map(async (major) => {
      nodes[major] = await findNode(major);
    }),
  ]);
  await rm(clone, { recursive: true });
}, INSTALL_TIMEOUT_MS);
afterAll(() => rm(scratch, { recursive: true, force: true }));

// The second Node of each way starts on the data of the first, which saves making and seeding a cluster.
describe.each([
  ["npm pack", [OLDEST_NODE, LATER_NODE]],
  ["git", [LATER_NODE, OLDEST_NODE]],
])("installed from %s", (way, majors) => {
  it("holds the build, its data and the libraries that run in it, and neither sources nor build tools", async () => {
    const { folder } = installed[way];
    const shipped = await readdir(folder);
    expect(shipped).toEqual(expect.arrayContaining(["LICENSE", "dist", "migrations", "samples"]));
    expect(shipped.filter((name) => ["apps", "packages", "test"].includes(name))).toEqual([]);
    const has = (name: string) =>
      [join(folder, "node_modules"), dirname(folder)].some((at) => existsSync(join(at, name)));
    expect(["piscina", "fastify", "react", "esbuild", "vitest"].filter(has)).toEqual(["piscina", "fastify", "react"]);
  });

  it("names the libraries that the build includes, with their licences", async () => {
    const licences = await readFile(join(installed[way].folder, "dist/LICENSES.txt"), "utf8");
    expect(licences).toMatch(/^fastify [\d.]+ \(MIT\)/m);
    expect(licences).toContain((await readFile("node_modules/fastify/LICENSE", "utf8")).trim());
  });

  it.each(majors)("runs the demo on Node %i, as far as a filed pack and its bundle", async (major) => {
    const cwd = join(scratch, `demo ${way}`);
    await mkdir(cwd, { recursive: true });
    const options = { cwd, env: { ...DEMO_ENV, PATH: dirname(nodes[major]) + delimiter + DEMO_ENV.PATH } };
    expect(await run("env", ["node", "--version"], options)).toMatch(`v${major}.`);

    const demo = launch(installed[way].countersign, ["demo", "--port", String(await freePort()), "--json"], options);
    onTestFinished(async () => void (await demo.stop()));
    const announcement = await announcementOf(demo);
    const host = await demoUser(announcement, "author").host();
    onTestFinished(() => host.close());
    const draft = await approved(host, demoUser(announcement, "reviewer"));
    expect((await file(host, draft)).structuredContent).toMatchObject({ digest: draft.digest });

    // The bundle's PDF needs libraries that are installed and not bundled.
    const auditor = demoUser(announcement, "auditor");
    const [{ id }] = await filingsOf(auditor, draft.period);
    expect((await auditor.api("GET", `/filings/${id}/bundle`)).bytes.includes(".pdf")).toBe(true);
    expect(await (await fetch(`${announcement.url}/t/acme`)).text()).toContain("<script");
  });
});

it("has every library of the bundle in the bill of materials of a project that installed it", async () => {
  const sbom = await run("npm", ["sbom", "--sbom-format=cyclonedx"], { cwd: join(scratch, "project"), env });
  const listed = JSON.parse(sbom).components.map(({ name }) => name);
  const licences = await readFile(join(installed.git.folder, "dist/LICENSES.txt"), "utf8");
  const bundled = [...licences.matchAll(/^-{80}\n\n(\S+) \d\S* \(/gm)].map(([, name]) => name);
  expect(bundled.length).toBeGreaterThan(100);
  expect(bundled.filter((library) => !listed.includes(library))).toEqual([]);
});

it("knows its version", async () => {
  const { version } = JSON.parse(await readFile("package.json", "utf8"));
  expect(await run(installed.git.countersign, ["--version"], { env: DEMO_ENV })).toBe(`${version}\n`);
});

it("neither installs nor builds after a checkout's own npm ci", async () => {
  // With no lock file and no sources, either would fail.
  const checkout = join(scratch, "checkout");
  for (const name of ["scripts", "package.json"]) await cp(name, join(checkout, name), { recursive: true });
  await run("npm", ["run", "prepare"], { cwd: checkout, env });
  expect((await readdir(checkout)).sort()).toEqual(["package.json", "scripts"]);
});
