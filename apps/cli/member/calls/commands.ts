import { type Command, Option } from "commander";
import { add, answer } from "../define.ts";

const filtered = (command: Command): Command =>
  command
    .option("--command <name>", "a command's or prompt's whole name, or a URI")
    .option("--member <member>", "an email address or an id")
    .option("--outcome <outcome>", "ok, or a refusal's code")
    .option("--from <when>", "the first day in UTC, or a time such as 2026-09-30T14:00:00Z")
    .option("--to <when>", "the last day in UTC, or a time");

export function addCallCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./calls.ts")> => import("./calls.ts");
  const calls = add(program, "calls", "see who called what");
  const kind = (): Option => new Option("--kind <kind>", "such as command, read or prompt");
  answer(
    filtered(add(calls, "list", "search the record of calls, newest first"))
      .addOption(kind())
      .option("--limit <number>", "how many (default: 50)")
      .option("--cursor <cursor>", "go on from an earlier page"),
    async (options) => (await tasks()).list(options),
  );
  answer(
    filtered(add(calls, "export <file>", "write every matching call to a CSV file")).addOption(kind()),
    async (file, options) => (await tasks()).exportTo(file, options),
  );
  answer(
    filtered(add(calls, "usage", "count the calls of commands (default: the last 30 days)")).addOption(
      new Option("--by <what>", "(default: command)").choices(["command", "team", "both"]),
    ),
    async (options) => (await tasks()).usage(options),
  );
  answer(
    add(calls, "arguments", "show or set whether providers' arguments are kept")
      .addOption(new Option("--keep", "keep them").conflicts("off"))
      .option("--off", "stop keeping them")
      .option("--blank [field...]", "replace the list of fields that are blanked"),
    async (options) => (await tasks()).keptArguments(options),
  );

  const streaming = (): Promise<typeof import("./siem.ts")> => import("./siem.ts");
  const siem = add(program, "siem", "stream calls and the ledger to a SIEM");
  answer(add(siem, "status", "show how far the stream is, and exit with 1 if it is failing"), async () =>
    (await streaming()).status(),
  );
  answer(
    add(siem, "set [url]", "add the SIEM, or change it")
      .option("--header <name>", "a header to send, whose value is in COUNTERSIGN_SIEM_HEADER_VALUE")
      .option("--no-header", "send none")
      .addOption(new Option("--format <format>", "a JSON array, or one event a line").choices(["array", "lines"])),
    async (url, options) => (await streaming()).set(url, options),
  );
  answer(add(siem, "remove", "stop streaming"), async () => (await streaming()).remove());
}
