import { createHash, randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { filesUnder, isTestFile, root, runOrExit } from "./checkout.mjs";
import { licencesOf } from "./licences.mjs";
import { verifierPage } from "./verifier-page.mjs";

export const dist = join(root, "dist");
export const cli = join(dist, "cli.js");

const CONSOLE_CONFIG = "apps/console/vite.config.ts";
const BUILD_SCRIPTS = ["scripts/dist.mjs", "scripts/licences.mjs", "scripts/verifier-page.mjs"];

// Node spends longer finding a library's many files than running them, so libraries are bundled.
// These are not: they load native code, a program, a worker or data from beside their own files.
// `import()` of a bundled CommonJS library gives only `default`: to load one late, import a file of ours that names it.
const UNBUNDLED = ["@node-rs/argon2", "fontkit", "node-pg-migrate", "open", "pdfmake", "piscina", "unpdf"];
// CommonJS libraries reach Node's own modules through `require`, which an ES module lacks.
const REQUIRE =
  'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);';

/**
 * Brings dist up to date while processes run and start from it. Each file appears whole, an entry appears after
 * the chunks that it imports, and old chunks stay for the processes that have yet to load them.
 * @returns {Promise<void>}
 */
export async function build() {
  const sources = [...filesUnder("apps"), ...filesUnder("packages")].filter((path) => !isTestFile(path));
  const inConsole = (path) => path.startsWith("apps/console/");
  await buildServer(sources.filter((path) => !inConsole(path)));
  if (!sources.includes(CONSOLE_CONFIG)) return;
  await buildConsole(sources.filter((path) => inConsole(path) || /^packages\/(api|core)\//.test(path)));
  await buildVerifier(
    sources.filter((path) => inConsole(path) || /^packages\/(api|core|proof|quotations|verifier)\//.test(path)),
  );
}

/** @param {string[]} sources */
async function buildServer(sources) {
  // The stamp is inside the entry, so two builds at once cannot leave one's stamp on the other's code.
  const stamp = `// Built from ${digestOf(sources)}\n`;
  if (endsWith(cli, stamp)) return;

  const entryPoints = { cli: "apps/cli/main.ts" };
  for (const path of sources.filter((source) => /^packages\/.*\.worker\.ts$/.test(source))) {
    const name = basename(path, ".ts");
    if (entryPoints[name]) throw new Error(`${entryPoints[name]} and ${path} would both become dist/${name}.js.`);
    entryPoints[name] = path;
  }
  const esbuild = await import("esbuild");
  const { outputFiles, metafile } = await esbuild
    .build({
      absWorkingDir: root,
      entryPoints,
      outdir: dist,
      chunkNames: "[name]-[hash]",
      bundle: true,
      splitting: true,
      // graphile-worker would load TypeScript to read a settings file, and we give it none.
      external: [...UNBUNDLED, "typescript"],
      banner: { js: REQUIRE },
      plugins: [keepNamesOfOidcProvider(esbuild)],
      metafile: true,
      format: "esm",
      platform: "node",
      target: "node20",
      write: false,
      logLevel: "warning",
    })
    // esbuild has printed its errors, with their places.
    .catch((error) => (error.errors ? process.exit(1) : Promise.reject(error)));
  await esbuild.stop();

  publish(join(dist, "LICENSES.txt"), licencesOf(metafile));
  const turn = (file) => (file.path === cli ? 2 : Number(file.path.endsWith(".worker.js")));
  for (const file of outputFiles.sort((a, b) => turn(a) - turn(b))) {
    if (file.path !== cli) publish(file.path, file.contents);
    else publish(cli, `#!/usr/bin/env node\n${file.text.replace(/^#!.*\n/, "")}${stamp}`, 0o755);
  }
}

/**
 * oidc-provider stores each artefact under the name of its class, which bundling may change. Keeping every library's
 * names and ours would cost time and memory for each closure that a request makes.
 * @param {typeof import("esbuild")} esbuild @returns {import("esbuild").Plugin}
 */
function keepNamesOfOidcProvider(esbuild) {
  const load = async ({ path }) => ({
    contents: (await esbuild.transform(readFileSync(path), { keepNames: true })).code,
  });
  return { name: "keep-names", setup: (build) => build.onLoad({ filter: /[\\/]oidc-provider[\\/]lib[\\/]/ }, load) };
}

/** @param {string[]} sources */
async function buildConsole(sources) {
  const stamp = `<!-- Built from ${digestOf(sources)} -->\n`;
  const index = join(dist, "console/index.html");
  if (endsWith(index, stamp)) return;

  const staging = mkdtempSync(join(tmpdir(), "countersign-console-"));
  process.once("exit", () => rmSync(staging, { recursive: true, force: true }));
  const vite = [process.execPath, "node_modules/vite/bin/vite.js", "build", "apps/console"];
  const flags = ["--config", CONSOLE_CONFIG, "--outDir", staging, "--emptyOutDir", "--logLevel", "warn"];
  // Under a test runner's NODE_ENV, Vite would bundle the development build of each library.
  await runOrExit("env", ["NODE_ENV=production", ...vite, ...flags], ["ignore", 2, 2]);
  for (const entry of readdirSync(staging, { recursive: true, withFileTypes: true })) {
    const path = relative(staging, join(entry.parentPath, entry.name));
    if (entry.isFile() && path !== "index.html")
      publish(join(dist, "console", path), readFileSync(join(staging, path)));
  }
  publish(index, readFileSync(join(staging, "index.html"), "utf8") + stamp);
}

/** @param {string[]} sources */
async function buildVerifier(sources) {
  const stamp = `<!-- Built from ${digestOf(sources)} -->\n`;
  const page = join(dist, "countersign-verifier.html");
  if (!endsWith(page, stamp)) publish(page, (await verifierPage()) + stamp);
}

/** @param {string[]} sources @returns {string} */
function digestOf(sources) {
  const hash = createHash("sha256");
  for (const path of [...sources, "package.json", "package-lock.json", "tsconfig.json", ...BUILD_SCRIPTS]) {
    const bytes = readFileSync(join(root, path));
    hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest("hex");
}

/** @param {string} path @param {string} stamp @returns {boolean} */
function endsWith(path, stamp) {
  return existsSync(path) && readFileSync(path, "utf8").endsWith(stamp);
}

/** @param {string} path @param {string | Uint8Array} contents @param {number} mode */
function publish(path, contents, mode = 0o644) {
  const next = join(dirname(path), `.${randomUUID()}.tmp`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(next, contents, { mode });
  renameSync(next, path);
}
