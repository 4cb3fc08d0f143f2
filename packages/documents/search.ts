import { MAX_INLINE_INDEX_CHARS, PartedText, splitBlocks } from "#core";
import { type Database, enqueue, type Sql, sql, type Tx } from "#db";
import { searchable, type Term, wordsOf } from "./search-terms.ts";
import { SERVED_VERSIONS } from "./served.ts";
import { readSlices } from "./slices.ts";

export const INDEX_JOB = "index_text";

export interface Hit {
  slug: string;
  version: number;
  textSha256: string;
  textType: string;
  /** The index's column `part` counts blocks. */
  block: number;
  hasAll: boolean;
  /** Whether it is among the best of all, in which passages are looked for. */
  isLeading: boolean;
  /** Of the terms that it holds, by their place in the query. */
  weights: Record<string, number>;
}

const BLOCKS_A_STATEMENT = 20;
const BLOCKS_RANKED = 16;
const BLOCKS_A_DOCUMENT = 4;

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

/**
 * A row for each term that is more than stop words. `exact` matches its spellings, and two words that make it up.
 * `loose` also matches what the index keeps of "on-boarding", whose first half is a stop word.
 */
function asked(terms: Term[]): Sql {
  const forms = terms.flatMap(({ spellings, splits, isQuoted }, term) =>
    [...spellings, ...splits].map((form) => ({ term, form, quoted: isQuoted, split: !spellings.includes(form) })),
  );
  return sql`asked as materialized (
    select term, bool_or(quoted) as quoted, string_agg('(' || query::text || ')', '|')::tsquery as loose,
      (string_agg('(' || query::text || ')', '|') filter (where not split or numnode(query) > 1))::tsquery as exact
    from jsonb_to_recordset(${JSON.stringify(forms)}::jsonb) as forms (term int, form text, quoted boolean, split boolean),
      phraseto_tsquery('english', form) query
    where numnode(query) > 0 group by term having bool_or(not split))`;
}

/**
 * The blocks of these documents' current versions that hold any term and every quoted one. Best first: each document's
 * best block that has all the terms, and the best others. A term weighs more, the fewer blocks hold it.
 */
export function searchBlocks(tx: Tx, terms: Term[], slugs: string[]): Promise<Hit[]> {
  return tx.all<Hit>(sql`
    with ${asked(terms)},
    matches as materialized (
      select slug, version, text_sha256, text_type, part, term, quoted, words @@ exact as is_exact, ts_rank(words, loose) as rank
      from (select distinct on (slug) slug, version, text_sha256, text_type from ${SERVED_VERSIONS} order by slug, version desc) current
        join tenant.search_index using (text_sha256) join asked on words @@ loose),
    weights as (
      select term, ln(1 + (select count(distinct (slug, part)) from matches)::float / count(*)) as weight from matches group by term),
    blocks as (
      select slug, version, text_sha256, text_type, part as block, sum(weight * (1 + rank)) as score,
        count(*) filter (where is_exact) = (select count(*) from asked) as has_all, jsonb_object_agg(term, weight) as weights
      from matches join weights using (term) where slug = any(${slugs}::text[])
      group by slug, version, text_sha256, text_type, part
      having count(*) filter (where quoted) = (select count(*) from asked where quoted)),
    placed as (select *, row_number() over (partition by slug order by has_all desc, score desc, block) as place from blocks),
    ranked as (select *, row_number() over (order by has_all desc, score desc, slug, block) as turn from placed where place <= ${BLOCKS_A_DOCUMENT})
    select slug, version, text_sha256, text_type, block, has_all, weights, turn <= ${BLOCKS_RANKED} as is_leading
    from ranked where turn <= ${BLOCKS_RANKED} or (has_all and place = 1) order by turn`);
}

/** How well a text matches, where `context` is what stands over it. */
export interface Scored {
  index: number;
  score: number;
  hasAll: boolean;
}

/** The texts that hold any term and every quoted one, best first. A term that is only in the context counts half. */
export function scoreTexts(
  tx: Tx,
  terms: Term[],
  texts: { text: string; context?: string }[],
  weights: Hit["weights"],
): Promise<Scored[]> {
  return tx.all<Scored>(sql`
    with ${asked(terms)},
    given as materialized (
      select number, to_tsvector('english', text) as words, to_tsvector('english', context) as above
      from unnest(${texts.map(({ text }) => wordsOf(text))}::text[], ${texts.map(({ context = "" }) => wordsOf(context))}::text[])
        with ordinality as given (text, context, number))
    select number::int - 1 as index, count(*) filter (where words @@ exact) = (select count(*) from asked) as has_all,
      sum(coalesce((${JSON.stringify(weights)}::jsonb ->> term::text)::float, 1)
        * ((words @@ exact)::int + ts_rank(words, exact, 1) + (above @@ exact)::int * case when words @@ exact then 0.15 else 0.5 end)) as score
    from given join asked on words @@ exact or above @@ exact
    group by number
    having bool_or(words @@ exact) and count(*) filter (where quoted and words @@ exact) = (select count(*) from asked where quoted)
    order by score desc, number`);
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
