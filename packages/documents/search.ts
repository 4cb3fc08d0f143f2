import { MAX_INLINE_INDEX_CHARS, type Part, PartedText, splitBlocks } from "#core";
import { type Database, enqueue, sql, type Tx } from "#db";
import { SERVED_VERSIONS } from "./served.ts";
import { readSlices } from "./slices.ts";

export const INDEX_JOB = "index_text";

export interface Hit {
  slug: string;
  version: number;
  textSha256: string;
  textType: string;
  /** The block that matches best. The index's column `part` counts blocks. */
  block: number;
}

const BLOCKS_A_STATEMENT = 20;

/**
 * Text as it is indexed and asked for. Postgres would take "a,b/c.d" for one path or host name, and in the C locale
 * it knows neither the letters nor the capitals beyond ASCII.
 */
export const searchable = (text: string): string =>
  text
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");

/** For `websearch_to_tsquery`. "CVE-2019-1549" is the phrase of its three words. */
const searchQuery = (query: string): string => query.replace(/"[^"]*"|\S+/g, (term) => `"${searchable(term)}"`);

function insertBlocks(tx: Tx, hash: string, blocks: string[], before: number): Promise<number> {
  return tx.run(sql`
    insert into tenant.search_index (text_sha256, part, words)
    select ${hash}, ${before} + number, to_tsvector('english', text)
    from unnest(${blocks.map(searchable)}::text[]) with ordinality as given (text, number) on conflict do nothing`);
}

const indexLater = (tx: Tx, hash: string): Promise<void> =>
  enqueue(tx, INDEX_JOB, hash, { queue: `index ${tx.tenantId}` });

/** Makes a new text searchable: at once, or by a job when that would hold the tenant's lock for long. */
export async function indexText(tx: Tx, hash: string, text: string): Promise<void> {
  if (text.length > MAX_INLINE_INDEX_CHARS) await indexLater(tx, hash);
  else await insertBlocks(tx, hash, splitBlocks(text), 0);
}

/** The indexing job. It resumes after the last indexed block, and after a while hands the rest to another job. */
export async function indexLongText(db: Database, tenantId: string, hash: string): Promise<void> {
  const { slices, done } = await db.withTenant(tenantId, "read", async (tx) => ({
    slices: await readSlices(tx, "text", sql`text_sha256 = ${hash}`),
    ...(await tx.one<{ done: number }>(sql`
      select coalesce(max(part), 0) as done from tenant.search_index where text_sha256 = ${hash}`)),
  }));
  const text = await PartedText.decode(slices);
  const deadline = Date.now() + 3_000;
  for (let before = done; before < text.blockCount; before += BLOCKS_A_STATEMENT) {
    if (Date.now() > deadline) return db.withTenant(tenantId, "write", (tx) => indexLater(tx, hash));
    const length = Math.min(BLOCKS_A_STATEMENT, text.blockCount - before);
    const blocks = Array.from({ length }, (_, index) => text.block(before + index + 1));
    await db.withTenant(tenantId, "write", (tx) => insertBlocks(tx, hash, blocks, before));
  }
}

/** The current documents in which one block holds all the words, or a quoted phrase. Best first. */
export function searchDocuments(tx: Tx, query: string): Promise<Hit[]> {
  return tx.all<Hit>(sql`
    select slug, version, text_sha256, text_type, part as block from (
      select distinct on (slug) slug, version, text_sha256, text_type, part, ts_rank(words, asked) as rank
      from (select distinct on (slug) slug, version, text_sha256, text_type from ${SERVED_VERSIONS} order by slug, version desc) current
        join tenant.search_index using (text_sha256), websearch_to_tsquery('english', ${searchQuery(query)}) asked
      where words @@ asked order by slug, rank desc, part) best
    order by rank desc, slug`);
}

/** Of the parts that share a block, the one that matches best, or else has most of the words. */
export async function bestPart(tx: Tx, parts: Part[], query: string): Promise<Part | undefined> {
  const { number } = await tx.one<{ number: number }>(sql`
    select number::int
    from unnest(${parts.map(({ text }) => searchable(text))}::text[]) with ordinality as given (text, number),
      to_tsvector('english', text) words, websearch_to_tsquery('english', ${searchQuery(query)}) asked
    order by words @@ asked desc, ts_rank(words, asked) desc,
      length(words) - length(ts_delete(words, tsvector_to_array(to_tsvector('english', ${searchable(query)})))) desc, number
    limit 1`);
  return parts[number - 1];
}

const SNIPPET_CHARS = 240;

/** The text around the first word of the query that can be found. The index matches stems, so this looks for beginnings. */
export function snippetOf(text: string, query: string): string {
  const stems = (query.match(/[\p{L}\p{N}]+/gu) ?? [])
    .sort((a, b) => b.length - a.length)
    .map((word) => word.slice(0, Math.max(4, word.length - 3)));
  const starts = stems.map((stem) => text.search(new RegExp(`(?<![\\p{L}\\p{N}])${stem}`, "iu")));
  const at = starts.find((index) => index >= 0) ?? 0;
  const start = Math.max(0, at - SNIPPET_CHARS / 3);
  return text
    .slice(start, start + SNIPPET_CHARS)
    .toWellFormed()
    .replace(/\s+/g, " ")
    .trim();
}
