import { runOrExit } from "./checkout.mjs";
import { install } from "./install.mjs";

await install();
await runOrExit("node_modules/.bin/biome", [
  "ci",
  "--error-on-warnings",
  ...(process.env.NO_COLOR ? ["--colors=off"] : []),
]);
await runOrExit("node_modules/.bin/tsc", []);
await runOrExit(process.execPath, ["scripts/check-imports.mjs"]);
await runOrExit(process.execPath, ["scripts/schema.mjs", "--check"]);
