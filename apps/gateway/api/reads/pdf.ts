import { Refusal } from "#core";
import { printedDraft, printedFiling, printPack } from "#kits";
import type { ReadRequest, Reads } from "./request.ts";

/** Serves the PDFs of drafts and filings. A tenant has one made at a time, so that it leaves a thread for others. */
export function pdfDownloads(): Pick<Reads, "GET /drafts/:id/pdf" | "GET /filings/:id/pdf"> {
  const printing = new Set<string>();
  const download =
    (load: typeof printedDraft, noun: string) =>
    async ({ by, params, reply, read }: Omit<ReadRequest<"GET /drafts/:id/pdf">, "route">): Promise<Buffer> => {
      const printed = await read((tx) => load(tx, params.id));
      if (printing.has(by.tenantId))
        throw new Refusal("rate_limited", "Another PDF is being made. Try again shortly.", { retryAfter: 2 });
      printing.add(by.tenantId);
      const pdf = await printPack(printed).finally(() => printing.delete(by.tenantId));
      const { period } = "draft" in printed ? printed.draft : printed.receipt;
      const name = `${by.tenantSlug}-${period}-${noun}-${params.id.slice(0, 8)}`;
      reply.header("content-disposition", `attachment; filename="${name}.pdf"`);
      return Buffer.from(pdf);
    };
  return {
    "GET /drafts/:id/pdf": download(printedDraft, "draft"),
    "GET /filings/:id/pdf": download(printedFiling, "filing"),
  };
}
