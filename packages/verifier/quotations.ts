import { z } from "zod";
import { MAX_TEXT_CHARS } from "#core";
import { CITATIONS_PATH, Quotation, type Receipt, textPath } from "#proof";
import { findQuotations } from "#quotations";
import type { Case } from "./case.ts";
import type { FilingRequest } from "./filing.ts";
import { Flaw, parseRecord } from "./flaws.ts";
import { collect, textOf } from "./zip.ts";

/** A character takes up to three bytes of UTF-8 for each unit of its length. */
const MAX_TEXT_BYTES = 3 * MAX_TEXT_CHARS;

function finish<T>(steps: Iterator<unknown, T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Looks for each quotation that the reviewers approved in the text of its document, and gives their number. */
export async function checkQuotations(
  { bundle, receipt, flaws }: Case<Receipt>,
  request: FilingRequest,
): Promise<number> {
  const path = CITATIONS_PATH;
  const approved = request.subject.citations;
  flaws.unless(approved === receipt.citations, path, "The request and the receipt name different citations.");
  if (approved === undefined) return 0;
  const { value: quotations, digest } = parseRecord(path, "citations", z.array(Quotation), await bundle.text(path));
  flaws.unless(digest === approved, path, "They are not the citations that were approved.");
  const unchecked = new Set(quotations);
  for (const [index, { slug, version }] of receipt.documents.entries()) {
    const own = quotations.filter((quotation) => quotation.slug === slug && quotation.version === version);
    for (const quotation of own) unchecked.delete(quotation);
    await flaws.from(async () => {
      if (!own[0]) return;
      const file = bundle.file(textPath(index, slug));
      const hash = await bundle.sha256(file.path);
      if (file.size > MAX_TEXT_BYTES || own.some(({ textSha256 }) => textSha256 !== hash)) {
        throw new Flaw(file.path, "It is not the text that was cited.");
      }
      const quotes = own.map(({ quote }) => quote);
      const found = finish(findQuotations(textOf(await collect(file.read())), own[0].textType, quotes));
      for (const [at, { id }] of own.entries()) {
        flaws.unless(found[at] !== undefined, file.path, `The quotation of citation ${id} is not in it.`);
      }
    });
  }
  for (const { id } of unchecked) flaws.add(path, `Citation ${id} quotes a version that the receipt does not name.`);
  return quotations.length;
}
