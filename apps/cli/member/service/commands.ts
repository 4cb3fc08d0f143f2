import type { Command } from "commander";
import { add, answer } from "../define.ts";

/** Whatever else is on the line is a flag of the named command, which only the server can describe. */
const withInput = (parent: Command, verb: string, description: string): Command =>
  add(parent, `${verb} <name> [flags...]`, description)
    .allowUnknownOption()
    .option("--input <json>", "a JSON object, or @FILE to read one; flags are laid over it")
    .addHelpText("after", "\nTo see a command's own flags: countersign describe NAME");

export function addServiceCommands(program: Command): void {
  const commands = add(program, "commands", "find, describe and run the commands that you may use");
  answer(
    add(commands, "search [words...]", "find commands, best first").option("--limit <number>", "how many", "20"),
    async (words, options) => (await import("./search.ts")).search(words, options),
  );
  for (const parent of [program, commands]) {
    answer(add(parent, "describe <name>", "show a command's flags, effect, examples and result"), async (name) =>
      (await import("./describe.ts")).describe(name),
    );
    answer(
      withInput(parent, "run", "run a command, under the same rules as a host's tool call")
        .option("--fields <names>", "keep only these fields of each record, such as id,owner.name")
        .option("--all", "follow the pages of a read")
        .option("--countersign-reason <text>", "why, for the reviewer if the call needs an approval")
        .option("--dry-run", "check the call and show what would be sent, without sending it"),
      async (name, flags, options) => (await import("./run.ts")).run(name, flags, options),
    );
  }
  answer(
    withInput(add(program, "policy", "ask about policy"), "explain", "say why a call would be allowed or not").option(
      "--as <email>",
      "for another member (admins and auditors)",
    ),
    async (name, flags, options) => (await import("./explain.ts")).explain(name, flags, options),
  );
}

export function addProviderCommands(program: Command): void {
  const tasks = (): Promise<typeof import("../providers.ts")> => import("../providers.ts");
  const providers = add(program, "providers", "look after the MCP servers and OpenAPI services behind the gateway");
  answer(add(providers, "list", "list providers and their health"), async () => (await tasks()).list());
  answer(add(providers, "show <name>", "show a provider and its policy"), async (name) => (await tasks()).show(name));
  answer(
    add(providers, "add <name>", "add a connector's server as a provider")
      .requiredOption("--connector <name>", "the connector")
      .option("--server <name>", "its name in the connector's file (default: the provider's name)"),
    async (name, options) => (await tasks()).add(name, options),
  );
  answer(add(providers, "check <name>", "read a provider again, and exit with 1 if that fails"), async (name) =>
    (await tasks()).check(name),
  );
  answer(add(providers, "diff <name>", "show the change that is held back"), async (name) =>
    (await tasks()).diff(name),
  );
  answer(
    add(providers, "accept <name>", "accept the change that is held back").requiredOption(
      "--digest <digest>",
      "the digest that `providers diff` printed",
    ),
    async (name, options) => (await tasks()).accept(name, options),
  );
  answer(
    add(providers, "set <name>", "change a provider's settings")
      .option("--paging <parameter=next[,more]>", 'how it pages, such as from=body.resume; "" restores the default')
      .option(
        "--failed-when <expression>",
        'CEL that is true of an answer which reports a failure; "" restores the default',
      )
      .option("--protocol <revision>", 'the revision of MCP to speak, such as 2025-11-25; "" restores the default')
      .option("--stateless", "no call to this MCP server depends on its session")
      .option("--no-stateless", "bind approved calls to their sessions again"),
    async (name, options) => (await tasks()).set(name, options),
  );
  answer(add(providers, "remove <name>", "remove a provider, with its policy and credentials"), async (name) =>
    (await tasks()).remove(name),
  );
}

export function addConfigCommands(program: Command): void {
  const config = add(program, "config", "keep the tenant's set-up in a YAML file without secrets");
  answer(
    add(config, "export <file>", "write the set-up").option("--inline", "put specs in the file, and not beside it"),
    async (file, options) => (await import("../config/export.ts")).exportConfig(file, options),
  );
  answer(
    add(config, "apply <file>", "check the file, show what differs, and change it")
      .option("--dry-run", "show the plan, and change nothing")
      .option("--check", "the same, and exit with 1 if anything differs")
      .option("--prune", "also remove what the file's sections do not list")
      .option("--rotate-secrets", "send again each secret whose variable is set")
      .option("--secrets-file <file>", "append new signing secrets to this file, and do not print them"),
    async (file, options) => (await import("../config/apply.ts")).applyConfig(file, options),
  );
}
