import { pathToFileURL } from "node:url";
import { build, cli } from "./dist.mjs";
import { install } from "./install.mjs";

await install();
await build();

// npm runs scripts at the root of the package, but a relative path in an argument is relative to the user.
if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
// The CLI runs in this very process, so no signal has to be passed on, not even SIGKILL.
process.argv[1] = cli;
await import(pathToFileURL(cli).href);
