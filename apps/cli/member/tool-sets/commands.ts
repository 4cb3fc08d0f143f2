import type { Command } from "commander";
import { add, answer } from "../define.ts";

export function addToolSetCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./tasks.ts")> => import("./tasks.ts");
  const sets = add(program, "tool-sets", "short lists of tools, each at a URL of its own");
  answer(add(sets, "list", "list them, with their URLs"), async () => (await tasks()).list());
  answer(
    add(sets, "set <name> <commands...>", "make or replace one, from names and quoted patterns").option(
      "--team <name...>",
      "the teams that may connect to it (default: everyone)",
    ),
    async (name, commands, options) => (await tasks()).set(name, commands, options),
  );
  answer(add(sets, "remove <name>", "delete one"), async (name) => (await tasks()).remove(name));
}
