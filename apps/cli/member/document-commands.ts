import type { Command } from "commander";
import { add, answer } from "./define.ts";

export function addDocumentCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./documents.ts")> => import("./documents.ts");
  const documents = add(program, "documents", "upload and download the pack's documents");
  answer(add(documents, "list", "list the documents and their current versions"), async () => (await tasks()).list());
  answer(
    add(documents, "put <slug> <file>", "upload a version, in the format that the file's extension names")
      .option("--as-of <date>", "the date that the content speaks for, as YYYY-MM-DD (without it, today is assumed)")
      .option("--as-evidence", "keep a file that cannot be read, such as a screenshot, with no text")
      .option("--charset <charset>", "the file's encoding, such as windows-1252 (default: UTF-8)"),
    async (slug, file, options) => (await tasks()).put(slug, file, options),
  );
  answer(
    add(documents, "push <folder>", "upload each file, or sub-folder's file, that is named for a document")
      .option("--create", "read all sub-folders, add a document for each other file, and use the files' own dates")
      .option("--drop-missing", "with --create: drop the pack's documents that were never uploaded and have no file")
      .option(
        "--review-days <days>",
        "with --create: the review interval of new documents (default: 92 for spreadsheets, else 366)",
      )
      .option("--as-of <date>", "the date that the content speaks for, as YYYY-MM-DD (without it, today is assumed)")
      .option("--as-evidence", "keep a file that cannot be read, such as a screenshot, with no text")
      .option("--charset <charset>", "the encoding of the text files, such as windows-1252 (default: UTF-8)"),
    async (folder, options) => (await import("./documents-push.ts")).push(folder, options),
  );
  answer(
    add(documents, "review <slug>", "mark a document as reviewed, with no change")
      .option("--as-of <date>", "the day of the review (default: today)")
      .option("--note <text>", "what was reviewed", "Reviewed, no change."),
    async (slug, options) => (await tasks()).review(slug, "review", options),
  );
  answer(
    add(documents, "date <slug> <date>", "give or correct the date that a document speaks for")
      .option("--note <text>", "why", "The date was corrected.")
      .option("--version <number>", "an older version"),
    async (slug, asOf, options) => (await tasks()).review(slug, "correction", { ...options, asOf }),
  );
  answer(
    add(documents, "owner <slug> [email]", "show or set a document's owner").option(
      "--none",
      "let any author replace it",
    ),
    async (slug, email, options) => (await tasks()).setOwner(slug, email, options),
  );
  answer(
    add(documents, "reread [slug]", "have a later reader read a document again, or every document").option(
      "--version <number>",
      "an older version of that document",
    ),
    async (slug, options) => (await import("./documents-reread.ts")).reread(slug, options),
  );
  answer(
    add(documents, "get <slug>", "download the original bytes")
      .option("--version <number>", "an older version")
      .option("-o, --output <file>", "where to write them (default: standard output)"),
    async (slug, options) => (await tasks()).get(slug, options),
  );
}
