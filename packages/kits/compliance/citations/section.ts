import { type CitationView, PRESENCE_ONLY } from "#api";
import { plain } from "../markdown.ts";

function definition({ id, uri, quote, source, found, passage }: CitationView): string {
  const document = source ? `${plain(source.title)}, version ${source.version}` : plain(uri);
  const where = found ? `${document}, line ${passage?.line}.` : `**Not found** in ${document}.`;
  return `[^${id}]: “${plain(quote.replace(/\s+/g, " ").trim())}” ${where}`;
}

/** The blocks of a record's footnotes. */
export const citationsSection = (citations: CitationView[]): string[] =>
  citations.length === 0 ? [] : ["## Citations", PRESENCE_ONLY, ...citations.map(definition)];
