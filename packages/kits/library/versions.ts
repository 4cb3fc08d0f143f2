import type { ResourceLink, SearchHit, StoredContent } from "#catalog";
import type { Principal } from "#core";
import { bestPart, type DocumentVersion, searchDocuments, snippetOf } from "#documents";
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

/** Searches the documents of these links, whose names are their slugs. */
export async function searchVersions(
  { ledger, texts }: KitContext,
  by: Principal,
  query: string,
  links: ResourceLink[],
): Promise<SearchHit[]> {
  const hits = await ledger.read(by.tenantId, (tx) => searchDocuments(tx, query));
  const found = hits.map(async (hit) => {
    const link = links.find(({ name }) => name === hit.slug);
    if (!link) return [];
    const parts = await (await texts.read(by.tenantId, hit)).partsOver(hit.block, hit.textType);
    const best = parts.length > 1 ? await ledger.read(by.tenantId, (tx) => bestPart(tx, parts, query)) : parts[0];
    const { part = 1, text = "" } = best ?? {};
    return [{ ...link, part, snippet: snippetOf(text, query) }];
  });
  return (await Promise.all(found)).flat();
}
