import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesUnder, isTestFile, readJson, root } from "./checkout.mjs";
import { circlesIn } from "./import-circles.mjs";
import { faultsIn, unusedDependencies } from "./import-rules.mjs";

const manifest = readJson("package.json");
const sources = new Map(
  [...filesUnder("apps"), ...filesUnder("packages")]
    .filter((path) => /\.[cm]?[jt]sx?$/.test(path) && !isTestFile(path))
    .map((path) => [path, readFileSync(join(root, path), "utf8")]),
);
const faults = [
  ...[...sources].flatMap(([path, source]) => faultsIn(path, source, manifest)),
  ...circlesIn(sources),
  ...unusedDependencies(sources, manifest),
];

for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exit(1);
console.log(`Imports run one way in ${sources.size} files.`);
