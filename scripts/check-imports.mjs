import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesUnder, isTestFile, readJson, root } from "./checkout.mjs";
import { faultsIn } from "./import-rules.mjs";

const manifest = readJson("package.json");
const sources = [...filesUnder("apps"), ...filesUnder("packages")].filter(
  (path) => /\.[cm]?[jt]sx?$/.test(path) && !isTestFile(path),
);
const faults = sources.flatMap((path) => faultsIn(path, readFileSync(join(root, path), "utf8"), manifest));

for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exit(1);
console.log(`Imports run one way in ${sources.length} files.`);
