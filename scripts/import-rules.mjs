import { isBuiltin } from "node:module";
import { posix } from "node:path";

/** A part of the project may import only from the rows below its own. */
const RANKS = [
  ["apps/cli", "apps/console"],
  ["apps/gateway", "apps/connector"],
  ["packages/mcp"],
  ["packages/admin"],
  ["packages/teams"],
  ["packages/kits"],
  ["packages/providers"],
  ["packages/connectors"],
  ["packages/composer"],
  ["packages/motions"],
  ["packages/canonical"],
  ["packages/notifications"],
  ["packages/invoke"],
  ["packages/catalog"],
  ["packages/policy"],
  ["packages/approvals"],
  ["packages/documents"],
  ["packages/identity"],
  ["packages/ledger"],
  ["packages/outbound"],
  ["packages/db"],
  ["packages/threads"],
  ["packages/verifier"],
  ["packages/proof", "packages/quotations"],
  ["packages/api"],
  ["packages/core"],
];

/** These run in a browser, and may import only types from our other packages. The console's build refuses the parts of core that need Node. */
const IN_BROWSER = [
  "apps/console",
  "packages/verifier",
  "packages/proof",
  "packages/quotations",
  "packages/api",
  "packages/core",
];
/** All that the contract may bring into a client. */
const CONTRACT_LIBRARIES = ["canonicalize", "zod"];
/** These lie among the sources, but run only in the build. */
const BUILD_CONFIGS = ["apps/console/vite.config.ts"];

// TypeScript 7 has no parser to call. The formatter, which is checked first, keeps imports in these shapes.
const IMPORTS = [
  /^(?:import|export) (?<type>type )?(?:[\w$]+, )?(?:\{[^}]*\}|\*(?: as [\w$]+)?|[\w$]+) from "(?<specifier>[^"]+)"/gm,
  /^import "(?<specifier>[^"]+)"/gm,
  /(?<type>typeof )?\b(?:import(?:\.meta\.resolve)?|require)\(\s*"(?<specifier>[^"]+)"/g,
];
const COMMENT_LINES = /^[ \t]*(?:\/\/|\/\*\*|\* ).*$/gm;

/**
 * @param {string} source
 * @returns {{ specifier: string, typeOnly: boolean, line: number }[]}
 */
export function importsIn(source) {
  const code = source.replace(COMMENT_LINES, "");
  return IMPORTS.flatMap((pattern) => [...code.matchAll(pattern)]).map((match) => ({
    specifier: match.groups.specifier,
    typeOnly: match.groups.type !== undefined,
    line: lineOf(match),
  }));
}

/**
 * @typedef {Record<"imports" | "dependencies" | "devDependencies", Record<string, string>>} Manifest
 * @param {string} path from the root @param {string} source @param {Manifest} manifest
 * @returns {string[]} one line for each rule that the file breaks
 */
export function faultsIn(path, source, manifest) {
  const part = partOf(path);
  if (rankOf(part) < 0) return [`${path}: ${part} has no place in the import order of scripts/import-rules.mjs`];

  const faults = [];
  for (const { specifier, typeOnly, line } of importsIn(source)) {
    const fault = judge(path, specifier, typeOnly, manifest);
    if (fault) faults.push(`${path}:${line}: "${specifier}" ${fault}`);
  }
  if (part !== "packages/identity") {
    for (const match of source.replace(COMMENT_LINES, "").matchAll(/\bas\s+Principal\b/g)) {
      faults.push(`${path}:${lineOf(match)}: only packages/identity may make a Principal`);
    }
  }
  return faults;
}

/** @param {string} path @param {string} specifier @param {boolean} typeOnly @param {Manifest} manifest */
function judge(path, specifier, typeOnly, manifest) {
  const part = partOf(path);
  if (specifier.startsWith(".")) {
    const target = posix.join(posix.dirname(path), specifier);
    if (target === "package.json") return undefined;
    return partOf(target) === part ? undefined : `leaves ${part}; import the other package by its #name`;
  }
  if (specifier.startsWith("#")) {
    if (!manifest.imports[specifier]) return 'is not in the "imports" of package.json';
    const target = partOf(posix.normalize(manifest.imports[specifier]));
    if (IN_BROWSER.includes(part) && !IN_BROWSER.includes(target) && !typeOnly) {
      return "would run in the console, which may import only #api, #core and our types";
    }
    return rankOf(target) > rankOf(part) ? undefined : `is not below ${part} in the import order`;
  }
  if (part === "packages/api" && !CONTRACT_LIBRARIES.includes(specifier)) {
    return `would run in a browser, where packages/api may import only ${CONTRACT_LIBRARIES.join(" and ")}`;
  }
  if (isBuiltin(specifier)) return undefined;
  const name = libraryOf(specifier);
  if (manifest.dependencies[name]) return undefined;
  if (!manifest.devDependencies[name]) return "is not declared in package.json";
  return typeOnly || BUILD_CONFIGS.includes(path) ? undefined : 'runs in the product, so it belongs in "dependencies"';
}

/**
 * @param {Map<string, string>} sources the text of each file, by its path @param {Manifest} manifest
 * @returns {string[]} one line for each of the "dependencies" that the product does not run
 */
export function unusedDependencies(sources, manifest) {
  const used = [...sources]
    .filter(([path]) => !BUILD_CONFIGS.includes(path))
    .flatMap(([, source]) => importsIn(source))
    .filter(({ typeOnly }) => !typeOnly)
    .map(({ specifier }) => libraryOf(specifier));
  return Object.keys(manifest.dependencies)
    .filter((name) => !used.includes(name))
    .map((name) => `package.json: "${name}" is in "dependencies", but no source file runs it`);
}

/** @param {string} specifier @returns {string} */
function libraryOf(specifier) {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

/** @param {RegExpExecArray} match @returns {number} */
function lineOf({ input, index }) {
  return input.slice(0, index).split("\n").length;
}

/** @param {string} path @returns {string} */
function partOf(path) {
  return path.split("/", 2).join("/");
}

/** @param {string} part @returns {number} */
function rankOf(part) {
  return RANKS.findIndex((rank) => rank.includes(part));
}
