import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readJson, root } from "./checkout.mjs";

/**
 * The name, version and licence of each package that has code in the bundle.
 * @param {import("esbuild").Metafile} metafile @returns {string}
 */
export function licencesOf(metafile) {
  const packages = new Map();
  for (const path of Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs))) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
    if (folder && !path.startsWith("(disabled)")) packages.set(folder, [...(packages.get(folder) ?? []), path]);
  }
  const entries = [...packages].map(([folder, files]) => {
    const { name, version, license = "see below", author } = readJson(`${folder}/package.json`);
    const heading = `${name} ${version} (${license})${author ? `, by ${author.name ?? author}` : ""}`;
    return [heading, ...noticesOf(folder, files)].join("\n\n");
  });
  const opening = "This code includes these packages.";
  return `${[opening, ...[...new Set(entries)].sort()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

/**
 * A package with no licence file has its terms at the end of its README, or at the head of its sources.
 * @param {string} folder @param {string[]} files @returns {string[]}
 */
function noticesOf(folder, files) {
  const read = (path) => readFileSync(join(root, path), "utf8").trim();
  const named = (pattern) =>
    readdirSync(join(root, folder), { withFileTypes: true })
      .filter((entry) => entry.isFile() && pattern.test(entry.name))
      .map(({ name }) => read(`${folder}/${name}`));
  const licences = named(/^(licen[cs]e|copying|notice|third.?party)/i);
  if (licences.length > 0) return licences;
  const endings = named(/^readme/i).map((text) => /^#+ *licen[cs]e\b.*/ims.exec(text)?.[0]);
  const heads = files.map((path) => /^\/\/ Copyright.*(\n\/\/.*)*/m.exec(read(path))?.[0]);
  return [...new Set([...endings, ...heads])].filter(Boolean);
}
