import { type Command, Option } from "commander";
import { add, answer, savingBundle } from "./define.ts";

export function addRecordCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./records.ts")> => import("./records.ts");
  answer(
    add(program, "citations <draft-id>", "show each claim of a draft with the passages that it cites"),
    async (id) => (await tasks()).showCitations(id),
  );
  const answers = add(program, "answers", "import an auditor's questions, and export the answers");
  answer(
    add(answers, "import <file>", "list the questions in an XLSX or CSV file, with earlier approved answers").option(
      "--column <header>",
      "the header above the questions",
    ),
    async (file, options) => (await tasks()).importQuestions(file, options),
  );
  answer(
    add(answers, "export <filing-id> <file>", "save filed answers as XLSX").option("--draft", "the id is a draft's"),
    async (id, file, options) => (await tasks()).exportAnswers(id, file, options),
  );

  const filings = add(program, "filings", "read the record of filings");
  const kind = new Option("--kind <kind>", "which records (default: packs)").choices([
    "pack",
    "audit-response",
    "board-pack",
  ]);
  answer(add(filings, "list", "list filings, newest first").addOption(kind), async (options) =>
    (await import("./filings.ts")).list(options),
  );
  answer(
    add(filings, "pdf <id>", "save a filing, or a draft, as a PDF")
      .option("--draft", "the id is a draft's")
      .requiredOption("-o, --output <file>", "where to write it"),
    async (id, options) => (await import("./filings.ts")).pdf(id, options),
  );
  answer(
    savingBundle(
      add(filings, "bundle <id>", "save a filing with its proof and the whole ledger, as a zip that verifies offline"),
    ).option("--small", "with only the filing's own ledger entries"),
    async (id, options) => (await import("./bundles.ts")).ofFiling(id, options),
  );
}
