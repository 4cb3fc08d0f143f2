import { rmSync } from "node:fs";
import { build, dist } from "./dist.mjs";
import { install } from "./install.mjs";

await install();
if (process.argv.includes("--clean")) rmSync(dist, { recursive: true, force: true });
await build();
