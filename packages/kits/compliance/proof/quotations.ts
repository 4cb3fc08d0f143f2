import type { CitationView } from "#api";
import type { Quotation } from "#ledger";

/** A draft's citations as its bundle holds them, and as its request and its receipt hash them. */
export const quotationsOf = (citations: CitationView[]): Quotation[] =>
  citations.flatMap(({ id, quote, source }) => {
    if (!source) return [];
    const { slug, version, textSha256, textType } = source;
    return { id, quote, slug, version, textSha256, textType };
  });
