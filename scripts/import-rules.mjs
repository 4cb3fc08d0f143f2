import { isBuiltin } from "node:module";
import { posix } from "node:path";

/** A part of the project may import only from the rows below its own. */
const RANKS = [
  ["apps/cli", "apps/console"],
  ["apps/gateway"],
  ["packages/mcp"],
  ["packages/admin"],
  ["packages/kits"],
  ["packages/providers"],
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
  ["packages/api"],
  ["packages/core"],
];

/** These run in a browser, and may import only types from our other packages. The console's build refuses the parts of core that need Node. */
const IN_BROWSER = ["apps/console", "packages/api", "packages/core"];
/** All that the contract may bring into a client. */
const CONTRACT_LIBRARIES = ["canonicalize", "zod"];

// TypeScript 7 has no parser to call. The formatter, which is checked first, keeps imports in these shapes.
const IMPORTS = [
  /^(?:import|export) (?<type>type )?(?:[\w$]+, )?(?:\{[^}]*\}|\*(?: as [\w$]+)?|[\w$]+) from "(?<specifier>[^"]+)"/gm,
  /^import "(?<specifier>[^"]+)"/gm,
  /(?<type>typeof )?\b(?:import|require)\(\s*"(?<specifier>[^"]+)"/g,
];
const COMMENT_LINES = /^[ \t]*(?:\/\/|\/\*\*|\* ).*$/gm;

/**
 * @typedef {Record<"imports" | "dependencies" | "devDependencies", Record<string, string>>} Manifest
 * @param {string} path from the root @param {string} source @param {Manifest} manifest
 * @returns {string[]} one line for each rule that the file breaks
 */
export function faultsIn(path, source, manifest) {
  const part = partOf(path);
  if (rankOf(part) < 0) return [`${path}: ${part} has no place in the import order of scripts/import-rules.mjs`];

  const code = source.replace(COMMENT_LINES, "");
  const at = (match) => `${path}:${code.slice(0, match.index).split("\n").length}`;
  const faults = [];
  for (const match of IMPORTS.flatMap((pattern) => [...code.matchAll(pattern)])) {
    const fault = judge(path, match.groups.specifier, match.groups.type !== undefined, manifest);
    if (fault) faults.push(`${at(match)}: "${match.groups.specifier}" ${fault}`);
  }
  if (part !== "packages/identity") {
    for (const match of code.matchAll(/\bas\s+Principal\b/g)) {
      faults.push(`${at(match)}: only packages/identity may make a Principal`);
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
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  return manifest.dependencies[name] || manifest.devDependencies[name] ? undefined : "is not declared in package.json";
}

/** @param {string} path @returns {string} */
function partOf(path) {
  return path.split("/", 2).join("/");
}

/** @param {string} part @returns {number} */
function rankOf(part) {
  return RANKS.findIndex((rank) => rank.includes(part));
}
