import { type Command, Option } from "commander";
import { add, answer } from "./define.ts";

export function addProofCommands(program: Command): void {
  const ledger = add(program, "ledger", "check the audit trail");
  const kept = (): Option => new Option("--checkpoint <file...>", "checkpoints that the ledger must still contain");
  answer(
    add(ledger, "verify", "have the server recompute the chain, and exit with 1 if it fails").addOption(kept()),
    async (options) => (await import("./ledger.ts")).verify(options),
  );
  answer(
    add(ledger, "check", "check the entries that are newer than the last result, and exit with 1 if it fails").option(
      "--full",
      "also start a check of the whole ledger, which runs in the background",
    ),
    async (options) => (await import("./ledger.ts")).check(options),
  );
  answer(
    add(
      ledger,
      "consistency <checkpoint>",
      "check that the ledger only grew since a checkpoint, and exit with 1 if not",
    )
      .requiredOption("--jwks <file>", "the server's /.well-known/countersign-receipt-keys.json")
      .option("--later <file>", "a later checkpoint, in place of the current one")
      .option("--proof <file>", "the proof between the two, with which no server is needed"),
    async (checkpoint, options) => (await import("./consistency.ts")).consistency(checkpoint, options),
  );
  answer(
    add(program, "verify <bundle>", "check the bundle of a filing or a request, as a zip or a folder, with no server")
      .requiredOption("--jwks <file>", "the server's /.well-known/countersign-receipt-keys.json")
      .addOption(kept())
      .option("--consistency <file...>", "proofs that tie checkpoints to the bundle, from GET /ledger/consistency")
      .option("--timestamp-cert <file>", "the timestamp authority's certificate, or its issuer's"),
    async (bundle, options) => (await import("../verify/command.ts")).verify(bundle, options),
  );
  answer(
    add(program, "verifier-page", "save the page that checks a bundle in a browser, offline").option(
      "-o, --output <file>",
      "where to write it (default: countersign-verifier.html)",
    ),
    async (options) => (await import("../verify/page.ts")).writePage(options),
  );
}
