import { LRUCache } from "lru-cache";
import { CONTENT_CACHE_CHARS, Refusal } from "#core";
import { NOTHING, sql, type Tx } from "#db";
import type { Ledger } from "#ledger";
import { SERVED_VERSIONS } from "./removals.ts";
import type { DocumentVersion } from "./versions.ts";

type Pointer = Pick<DocumentVersion, "slug" | "version" | "textSha256">;

/** The text of versions, cached by tenant and hash. A version never changes, so no entry is ever stale. */
export class DocumentTexts {
  readonly #cache: LRUCache<string, string, Pointer & { tenantId: string }>;

  constructor(ledger: Ledger) {
    this.#cache = new LRUCache({
      maxSize: CONTENT_CACHE_CHARS,
      sizeCalculation: (text) => text.length + 256,
      // A reader still wants its text when the entry is evicted while it loads.
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context: { tenantId, slug, version } }) =>
        ledger.read(tenantId, async (tx) => {
          const row = await tx.one<{ text: string }>(sql`
            select text from tenant.document_versions where slug = ${slug} and version = ${version}`);
          return row.text;
        }),
    });
  }

  read(tenantId: string, { slug, version, textSha256 }: Pointer): Promise<string> {
    return this.#cache.forceFetch(`${tenantId} ${textSha256}`, { context: { tenantId, slug, version, textSha256 } });
  }
}

/** Where to find the text of one version, or of the current one. */
export async function requireTextVersion(
  tx: Tx,
  slug: string,
  version?: number,
): Promise<Pointer & Pick<DocumentVersion, "textType">> {
  const found = await tx.maybeOne<Pointer & Pick<DocumentVersion, "textType">>(sql`
    select slug, version, text_sha256, text_type from ${SERVED_VERSIONS}
    where slug = ${slug} ${version === undefined ? NOTHING : sql`and version = ${version}`} order by version desc limit 1`);
  if (!found) throw new Refusal("not_found", "There is no such document, or no such version of it.");
  return found;
}
