import type { Command } from "commander";
import { add, answer, noBrowser } from "../define.ts";

export function addConnectorCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./connectors.ts")> => import("./connectors.ts");
  const replacing = (command: Command): Command =>
    command.option("--replace", "if the name has a token, revoke that one");
  const connectors = add(program, "connectors", "manage the connectors that reach stdio servers and private networks");
  answer(add(connectors, "list", "list connectors, and when each was last heard"), async () => (await tasks()).list());
  answer(add(connectors, "show <name>", "show a connector's servers and running instances"), async (name) =>
    (await tasks()).show(name),
  );
  answer(replacing(add(connectors, "create <name>", "make a token, which is shown once")), async (name, options) =>
    (await tasks()).create(name, options),
  );
  answer(add(connectors, "revoke <name>", "end a connector's token at once"), async (name) =>
    (await tasks()).revoke(name),
  );
  answer(
    replacing(add(connectors, "try <name>", "run a connector here until Ctrl-C, and add its servers as providers"))
      .requiredOption("--config <file>", "the file with its mcpServers")
      .addOption(noBrowser()),
    async (name, options) => (await import("./trial.ts")).trial(name, options),
  );
}
