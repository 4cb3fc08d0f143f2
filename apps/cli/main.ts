import { setFlagsFromString } from "node:v8";
import { Command } from "commander";
import { VERSION } from "#core";
import { addConnectCommand } from "./connect/command.ts";
import { addDemoCommand } from "./demo/command.ts";
import { addDoctorCommand } from "./doctor/command.ts";
import { addMemberCommands } from "./member/commands.ts";
import { addOperatorCommands } from "./operator/commands.ts";

// `fetch` parses HTTP in WebAssembly. By default V8 optimises that after one answer, and a command waits for it to end.
setFlagsFromString("--wasm-tiering-budget=2000000000");

const program = new Command("countersign")
  .description("An MCP gateway where a consequential tool runs only after a person approved those exact bytes.")
  .version(VERSION)
  // Otherwise `documents get --version 2` would print the program's version.
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see how this command is used.");

addConnectCommand(program);
addDemoCommand(program);
addDoctorCommand(program);
addMemberCommands(program);
addOperatorCommands(program);

program.parseAsync().catch((error: Error) => {
  // A failed start may have left connections open.
  process.stderr.write(`${error.message}\n`, () => process.exit(1));
});
