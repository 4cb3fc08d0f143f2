import { posix } from "node:path";
import { importsIn } from "./import-rules.mjs";

/**
 * Imports of types and `import()` count too: a reader has to follow them like any other.
 * Only relative imports are followed, because the import order already rules out a circle between packages.
 * @param {Map<string, string>} sources the text of each file, by its path
 * @returns {string[]} one line for each import that closes a circle
 */
export function circlesIn(sources) {
  const circles = [];
  const visited = new Set();
  /** @param {string} path @param {string[]} importers the chain of files that led here */
  function visit(path, importers) {
    if (importers.includes(path)) {
      circles.push(`Imports run in a circle: ${[...importers.slice(importers.indexOf(path)), path].join(" -> ")}`);
    }
    if (visited.has(path) || !sources.has(path)) return;
    visited.add(path);
    const targets = importsIn(sources.get(path))
      .filter(({ specifier }) => specifier.startsWith("."))
      .map(({ specifier }) => posix.join(posix.dirname(path), specifier));
    for (const target of new Set(targets)) visit(target, [...importers, path]);
  }
  for (const path of sources.keys()) visit(path, []);
  return circles;
}
