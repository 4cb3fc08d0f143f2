import type { ResourceLink, SearchHit, StoredContent } from "#catalog";
import { MAX_PASSAGES, type Principal } from "#core";
import { type DocumentVersion, type Hit, passagesIn, scoreTexts, searchBlocks, snippetOf, termsOf } from "#documents";
import type { KitContext } from "../context.ts";

export function readVersion({ texts }: KitContext, by: Principal, current: DocumentVersion): StoredContent {
  const { slug, version, sha256, asOf, uploadedAt, filename, textType, reading } = current;
  return {
    mimeType: textType,
    load: (use) => texts.read(by.tenantId, current, use),
    provenance: {
      slug,
      version,
      sha256,
      asOf,
      uploadedAt,
      filename,
      ...(reading > 1 && { reading }),
      ...(current.asOfAssumed && { asOfAssumed: true }),
    },
  };
}

/** A title by itself says less than the text under it. */
const HEADING_DISCOUNT = 0.6;

/** Searches the documents of these links, whose names are their slugs. */
export async function searchVersions(
  { ledger, texts }: KitContext,
  { tenantId }: Principal,
  query: string,
  links: ResourceLink[],
): Promise<SearchHit[]> {
  const terms = termsOf(query);
  if (terms.length === 0 || links.length === 0) return [];
  const hits = await ledger.read(tenantId, (tx) =>
    searchBlocks(
      tx,
      terms,
      links.map(({ name }) => name),
    ),
  );
  const weights: Hit["weights"] = Object.assign({}, ...hits.map((hit) => hit.weights));
  const score = (some: { text: string; context?: string }[]): ReturnType<typeof scoreTexts> =>
    ledger.read(tenantId, (tx) => scoreTexts(tx, terms, some, weights));

  const found: SearchHit[] = [];
  for (const first of hits.filter((hit, at) => hits.findIndex(({ slug }) => slug === hit.slug) === at)) {
    const link = links.find(({ name }) => name === first.slug) as ResourceLink;
    const text = await texts.read(tenantId, first);
    const blocks = hits.flatMap(({ slug, block, isLeading }) => (slug === first.slug && isLeading ? block : []));
    const candidates = await passagesIn(text, first.textType, blocks);
    const scored =
      blocks.length > 0
        ? await score(candidates.map(({ text, heading }) => ({ text, context: `${link.title} ${heading}` })))
        : [];
    const passages = scored
      .map(({ index, score }) => {
        const { heading, line, text, block } = candidates[index] as (typeof candidates)[number];
        const isHeading = heading !== "" && text.includes(heading) && text.length < heading.length + 12;
        return {
          version: first.version,
          heading,
          line,
          text: text.trim(),
          block,
          score: isHeading ? HEADING_DISCOUNT * score : score,
        };
      })
      .sort((a, b) => b.score - a.score)
      .slice(0, MAX_PASSAGES);
    const [best] = passages;
    if (!first.hasAll && !best) continue;

    const parts = await text.partsOver(first.hasAll || !best ? first.block : best.block, first.textType);
    const ranked = parts.length > 1 ? await score(parts) : [];
    const { part = 1, text: partText = "" } =
      parts[(ranked.find(({ hasAll }) => hasAll) ?? ranked[0])?.index ?? 0] ?? {};
    const snippet = snippetOf(
      best && partText.includes(best.text) ? partText.slice(partText.indexOf(best.text)) : partText,
      query,
    );
    const isMatch = first.hasAll || scored.some(({ hasAll }) => hasAll);
    found.push({ ...link, part, snippet, passages, isPartial: !isMatch });
  }
  return found;
}
