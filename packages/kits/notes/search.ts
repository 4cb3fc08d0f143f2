import { z } from "zod";
import { isId, type Page, type PageRequest, type Principal, pageOf, readCursor, sha256 } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { searchable, snippetOf } from "#documents";
import { type NoteSummary, readableBy, SUMMARY } from "./notes.ts";

export interface FoundNote extends NoteSummary {
  snippet: string;
}

const vectorOf = (configuration: "english" | "simple", title: string, text: string): Sql => sql`
  setweight(to_tsvector(${configuration}::regconfig, ${searchable(title)}), 'A') || to_tsvector(${configuration}::regconfig, ${searchable(text)})`;

export const stemsOf = (title: string, text: string): Sql => vectorOf("english", title, text);
export const spellingsOf = (title: string, text: string): Sql => vectorOf("simple", title, text);

/** Quoted, or in capitals as "IT" is. Models write AND and OR in capitals, and do not mean those words. */
const IS_MEANT_EXACTLY = /^".*"$|^(?!(AND|OR|NOT)\b)\P{L}*\p{Lu}{2,}\P{Ll}*$/su;

/**
 * A row for each word or quoted phrase, with a query for its stems and one for its spelling. A stop word, such as "the",
 * has no stem. It is needed only if it is meant exactly, or the query has nothing else.
 */
function termsOf(query: string): Sql {
  const terms = (query.match(/"[^"]*"|\S+/g) ?? [])
    .map((term) => ({
      words: searchable(term).trim(),
      isQuoted: /^".*"$/s.test(term),
      isExact: IS_MEANT_EXACTLY.test(term),
    }))
    .filter(({ words }) => words !== "");
  return sql`
    select stems, whole, case when is_quoted or (is_exact and numnode(stems) = 0) then whole else start end as spelling,
      is_exact or numnode(stems) > 0 or bool_and(numnode(stems) = 0) over () as is_needed
    from jsonb_to_recordset(${JSON.stringify(terms)}::jsonb) as given (words text, "isQuoted" boolean, "isExact" boolean),
      lateral (select "isQuoted" as is_quoted, "isExact" as is_exact, phraseto_tsquery('english', words) as stems,
        phraseto_tsquery('simple', words) as whole, to_tsquery('simple', replace(words, ' ', ' <-> ') || ':*') as start) parsed`;
}

/**
 * The notes that hold every word, in any form or as the start of one, and every quoted phrase. Best first. `ts_rank`
 * looks at one note alone, so the order says nothing of the notes that the member may not read.
 */
export async function searchNotes(
  tx: Tx,
  by: Principal,
  query: string,
  { cursor, limit }: PageRequest,
): Promise<Page<FoundNote>> {
  const list = `${by.memberId}/notes/${sha256(query).slice(0, 16)}`;
  const last = readCursor(list, cursor, z.tuple([z.number(), z.string().refine(isId)]));
  const found = await tx.all<NoteSummary & { text: string; rank: number }>(sql`
    with terms as materialized (${termsOf(query)})
    select ${SUMMARY}, text, rank
    from ${readableBy(by)}, lateral (
      select bool_and(words @@ stems or spellings @@ spelling) as is_match,
        sum(ts_rank(words, stems)::float8 + ts_rank(spellings, whole) + ts_rank(spellings, spelling) / 10) as rank
      from terms where is_needed) matched
    where is_match ${last ? sql`and (rank, id) < (${last[0]}, ${last[1]})` : NOTHING}
    order by rank desc, id desc limit ${limit + 1}`);
  const { items, nextCursor } = pageOf(list, found, limit, ({ rank, id }) => [rank, id]);
  return {
    items: items.map(({ text, rank: _rank, ...note }) => ({ ...note, snippet: snippetOf(text, query) })),
    nextCursor,
  };
}
