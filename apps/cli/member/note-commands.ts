import { type Command, Option } from "commander";
import { add, answer } from "./define.ts";

export function addNoteCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./notes.ts")> => import("./notes.ts");
  const notes = add(program, "notes", "write, share and search notes");
  const charset = (): Option => new Option("--charset <charset>", "such as windows-1252 (default: UTF-8)");
  const ifVersion = (): Option => new Option("--if-version <number>", "the version that you read");
  const sharing = (command: Command): Command =>
    command
      .addOption(new Option("--with <email...>", "these members may read it").conflicts("everyone"))
      .option("--everyone", "every member may read it");

  answer(add(notes, "list", "list the notes that you may read"), async () => (await tasks()).list());
  answer(
    add(notes, "search <words...>", "find notes, best match first")
      .option("--limit <number>", "how many (default: 10)")
      .option("--cursor <cursor>", "go on from the last answer"),
    async (words, options) => (await tasks()).search(words, options),
  );
  answer(add(notes, "show <id>", "print a note's text"), async (id, options) => (await tasks()).show(id, options));
  answer(
    sharing(add(notes, "add [file]", "add a note from a file or standard input, private unless shared"))
      .option("--title <title>", "(default: the first line)")
      .addOption(charset()),
    async (file, options) => (await tasks()).add(file ?? "-", options),
  );
  answer(
    add(notes, "edit <id> [file]", "replace a note's text from a file or standard input, or its title")
      .addOption(ifVersion().makeOptionMandatory())
      .option("--title <title>", "with no file, only the title changes")
      .addOption(charset()),
    async (id, file, options) => (await tasks()).edit(id, file, options),
  );
  answer(
    sharing(add(notes, "share <id>", "replace who may read your note")).addOption(
      new Option("--private", "only you may read it").conflicts(["with", "everyone"]),
    ),
    async (id, options) => (await tasks()).share(id, options),
  );
  answer(add(notes, "delete <id>", "delete your note for good").addOption(ifVersion()), async (id, options) =>
    (await tasks()).remove(id, options),
  );
}
