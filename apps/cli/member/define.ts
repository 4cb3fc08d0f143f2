import { type Command, Option } from "commander";
import { EXIT, report } from "./failure.ts";
import { type Answer, printAnswer } from "./terminal/print.ts";

type Action = Parameters<Command["action"]>[0];

export function add(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.badInput));
}

/** Attaches a task to a command, with the output and exit codes that all commands share. */
export function answer(command: Command, task: (...args: Parameters<Action>) => Promise<Answer>): void {
  command.option("--json", "print JSON").action(async (...args) => {
    const asJson = Boolean(command.opts().json);
    try {
      const answered = await task(...args);
      printAnswer(answered, asJson);
      process.exitCode = answered.exitCode;
    } catch (error) {
      process.exitCode = report(error, asJson);
    }
  });
}

export const noBrowser = (): Option => new Option("--no-browser", "print the sign-in URL, and start no browser");

export const savingBundle = (command: Command): Command =>
  command
    .requiredOption("-o, --output <file>", "where to write it")
    .option("--since <seq...>", "the numbers of checkpoints that you kept, to be held against a small bundle");
