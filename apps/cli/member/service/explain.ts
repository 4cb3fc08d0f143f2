import { Failure, unlessMissing } from "../failure.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { table } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";
import { shellLine } from "../terminal/shell.ts";
import { lookUp } from "./catalog.ts";
import { commandLine } from "./command-line.ts";
import { readFlags } from "./flags.ts";
import { checkName, readInput } from "./input.ts";

/** A denial is an answer to the question, so it exits with 0. */
export async function explain(
  name: string,
  flags: string[],
  options: { input?: string; as?: string },
): Promise<Answer> {
  checkName(name);
  const base = await readInput(options.input);
  const api = await signedIn();
  const as = options.as ? ["--as", options.as] : [];
  let input = options.input === undefined ? undefined : base.value;
  if (flags.length > 0) {
    const command = await lookUp(api, name).catch(unlessMissing);
    if (!command) {
      throw new Failure("not_found", "Flags are known only for a command that you may use. Give --input instead.", {
        suggestion: shellLine(["policy", "explain", name, ...as]),
      });
    }
    const reading = readFlags(flags, command.inputSchema, base.value);
    input = reading.input;
    if (reading.faults.length > 0) {
      const suggestion = commandLine(["policy", "explain"], command, input, as);
      throw new Failure("invalid_input", inertLine(reading.faults.join(" ")), { suggestion });
    }
  }
  const answer = await api.call("POST /policy/explanation", {
    body: {
      command: name,
      input,
      member: options.as,
    },
  });
  const verdict = answer.allowed ? `Allowed${answer.needsApproval ? ", after an approval" : ""}` : "Denied";
  const rows = answer.steps.map(({ rule, outcome, detail }) => [rule, outcome, detail]);
  const steps = table(["RULE", "OUTCOME", "WHY"], rows, "No rule applies.");
  const lines = [
    `${verdict}: ${answer.command}, for ${options.as ?? "you"}.`,
    ...(answer.caveat ? [answer.caveat] : []),
  ];
  return {
    json: answer,
    text: `${lines.map(inertLine).join("\n")}\n\n${steps}`,
  };
}
