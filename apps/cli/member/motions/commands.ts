import type { Command } from "commander";
import { add, answer } from "../define.ts";

export function addMotionCommands(program: Command): void {
  const stored = (): Promise<typeof import("./stored.ts")> => import("./stored.ts");
  const writing = (): Promise<typeof import("./write.ts")> => import("./write.ts");
  const runs = (): Promise<typeof import("./runs.ts")> => import("./runs.ts");
  const motions = add(program, "motions", "write, turn on and follow fixed lists of commands");
  const versioned = (usage: string, description: string): Command =>
    add(motions, usage, description).option("--version <number>", "(default: the newest)");

  answer(add(motions, "list", "list motions and their states"), async () => (await stored()).list());
  answer(
    versioned("show <name>", "show a motion and a version's YAML").option("--out <file>", "write the YAML there"),
    async (name, options) => (await stored()).show(name, options),
  );
  answer(add(motions, "validate <file>", "check a definition, and preview its reads"), async (file) =>
    (await writing()).validate(file),
  );
  answer(add(motions, "commit <file>", "store a valid definition as the motion's next version"), async (file) =>
    (await writing()).commit(file),
  );
  answer(
    add(motions, "compose <description...>", "have the tenant's model draft a definition")
      .option("--out <file>", "write the YAML there (default: standard output)")
      .option("--commit", "commit it, if it is valid"),
    async (words, options) => (await writing()).compose(words.join(" "), options),
  );
  answer(
    versioned("enable <name>", "ask to turn your version on, and turn it on once approved"),
    async (name, options) => (await stored()).enable(name, options),
  );
  answer(add(motions, "disable <name>", "turn a motion off, and cancel its runs"), async (name) =>
    (await stored()).disable(name),
  );
  answer(add(motions, "take-over <name>", "commit another author's motion as yours"), async (name) =>
    (await stored()).takeOver(name),
  );
  answer(
    add(motions, "retry <id>", "take your failed run on from the step that failed")
      .option("--from-start", "give its trigger to a new run, which makes finished writes again")
      .option("--wait", "show the run once it ends, or waits for an approval"),
    async (id, options) => (await runs()).retry(id, options),
  );
  answer(
    add(motions, "run <name>", "start a run of your motion")
      .option("--input <json>", "a JSON object or @FILE, which it reads as trigger.input")
      .option("--wait", "show the run once it ends, or waits for an approval"),
    async (name, options) => (await runs()).start(name, options),
  );
  answer(
    add(motions, "runs <name>", "list a motion's runs, newest first")
      .option("--limit <number>", "how many", "20")
      .option("--cursor <cursor>", "go on from the last answer"),
    async (name, options) => (await runs()).list(name, options),
  );
  answer(
    add(motions, "run-show <id>", "show a run's steps and output").option(
      "--step <path>",
      "one step's input and output",
    ),
    async (id, options) => (await runs()).show(id, options),
  );
}
