import { runOrExit } from "./checkout.mjs";
import { build } from "./dist.mjs";
import { install } from "./install.mjs";

await install();
await build();
process.env.NODE_ENV = "test";
await runOrExit(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)]);
