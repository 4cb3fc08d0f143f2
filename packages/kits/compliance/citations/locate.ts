import type { Citation, CitationView } from "#api";
import { MAX_CITED_DOCUMENTS, Refusal, unfenced } from "#core";
import { findQuotations, nearestPassages, type Span } from "#documents";
import { inTurns } from "#threads";
import type { KitContext } from "../../context.ts";
import type { ListedDocument } from "../library.ts";
import { listPinnedDocuments, type Pins } from "../pins.ts";

const CONTEXT_CHARS = 200;
const MAX_PASSAGE_CHARS = 3_000;

/** The document that a URI names. A part or a fragment after it makes no difference. */
export const slugIn = (uri: string): string | undefined =>
  /^compliance:\/\/documents\/([^/?#\s]+)/.exec(uri.trim())?.[1];

function passageAt(text: string, { start, end }: Span): CitationView["passage"] {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < start; at = text.indexOf("\n", at + 1)) line += 1;
  const stop = Math.min(end, start + MAX_PASSAGE_CHARS);
  const before = text.slice(Math.max(0, start - CONTEXT_CHARS), start).replace(/^.*\n/s, "");
  const after = text.slice(stop, stop + CONTEXT_CHARS).replace(/[\r\n].*/s, "");
  return {
    line,
    before: before.toWellFormed(),
    text: text.slice(start, stop).toWellFormed(),
    after: after.toWellFormed(),
  };
}

type Outcome = Pick<CitationView, "found" | "passage">;

function* search(text: string, textType: string, quotes: string[]): Generator<undefined, Outcome[]> {
  const spans = yield* findQuotations(text, textType, quotes);
  const broken = quotes.filter((_, index) => !spans[index]);
  const nearest = yield* nearestPassages(text, textType, broken);
  const outcomes: Outcome[] = [];
  for (const found of spans) {
    const span = found ?? nearest.shift();
    outcomes.push({ found: Boolean(found), passage: span ? passageAt(text, span) : null });
    yield;
  }
  return outcomes;
}

interface Cited {
  citations?: Citation[] | undefined;
  versions?: Pins | undefined;
}

/** Looks for each quotation in the version that the draft will pin. It is slow, so it runs before the tenant's lock. */
export async function locateCitations(
  { ledger, texts }: Pick<KitContext, "ledger" | "texts">,
  tenantId: string,
  { citations, versions }: Cited,
): Promise<CitationView[] | undefined> {
  if (!citations) return undefined;
  // A passage from a search comes in a fence, and may be cited as it came.
  const located = citations.map(
    (one): CitationView => ({ ...one, quote: unfenced(one.quote), source: null, found: false, passage: null }),
  );
  const slugs = new Set(citations.map(({ uri }) => slugIn(uri)));
  if (slugs.size > MAX_CITED_DOCUMENTS) {
    throw new Refusal("invalid_input", `citations: they name more than ${MAX_CITED_DOCUMENTS} documents.`);
  }
  const { documents } = await ledger.read(tenantId, (tx) => listPinnedDocuments(tx, versions));
  for (const { slug, title, current } of documents) {
    if (!current || !slugs.has(slug)) continue;
    const { version, textSha256, textType } = current;
    const own = located.filter(({ uri }) => slugIn(uri) === slug);
    const quotes = own.map(({ quote }) => quote);
    const use = new AbortController();
    try {
      const text = await texts.read(tenantId, current, use);
      const blocks = Array.from({ length: text.blockCount }, (_, index) => text.block(index + 1));
      const outcomes = await inTurns(tenantId, search(blocks.join(""), textType, quotes));
      const source = { slug, title, version, textSha256, textType };
      for (const [index, citation] of own.entries()) Object.assign(citation, outcomes[index], { source });
    } finally {
      use.abort();
    }
  }
  return located;
}

/** Refuses if a cited document changed between the search and the tenant's lock. */
export function requireSameTexts(citations: CitationView[], documents: ListedDocument[]): void {
  const pinned = new Map(documents.map(({ slug, current }) => [slug, current]));
  for (const { uri, source } of citations) {
    const now = pinned.get(slugIn(uri) ?? "");
    if (now?.version !== source?.version || now?.textSha256 !== source?.textSha256) {
      throw new Refusal("conflict", `${slugIn(uri)} changed just now. Assemble again.`);
    }
  }
}
