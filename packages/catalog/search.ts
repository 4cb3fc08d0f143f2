import { randomUUID } from "node:crypto";
import MiniSearch from "minisearch";
import { MAX_SEARCH_WORDS, SEARCH_CACHE_BYTES, SEARCHED_DESCRIPTION_CHARS, TenantCache } from "#core";
import { inTurn, inTurns } from "#threads";
import { acronymsOf, queryTermsOf, synonymsOf, termsOf } from "./search-words.ts";

export interface Searchable {
  name: string;
  title: string;
  description: string;
  keywords?: string | undefined;
}

interface Index {
  words: MiniSearch;
  titles: string[][];
}

/** How well one word of a query matches a command, and which of the command's words it matched. */
interface Match {
  strength: number;
  terms: string[];
}

const FIELDS: Record<string, number> = { title: 1, name: 0.5, keywords: 0.2, description: 0.4 };
const PREFIX_WEIGHT = 0.8;
const SYNONYM_WEIGHT = 0.7;
// About what an index takes for each command.
const INDEXED_BYTES = 2_500;

const groupIds = new WeakMap<readonly Searchable[], string>();
const indexes = new TenantCache<Index>({
  maxBytes: SEARCH_CACHE_BYTES,
  maxTenantBytes: SEARCH_CACHE_BYTES / 2,
  sizeOf: ({ titles }) => INDEXED_BYTES * (titles.length + 1),
});

function* buildIndex(group: readonly Searchable[]): Generator<void, Index> {
  const words = new MiniSearch({ fields: Object.keys(FIELDS), tokenize: termsOf, processTerm: (term) => term });
  const titles: string[][] = [];
  for (const [id, { name, title, description, keywords }] of group.entries()) {
    words.add({ id, name, title, keywords, description: description.slice(0, SEARCHED_DESCRIPTION_CHARS) });
    titles.push(termsOf(title));
    yield;
  }
  return { words, titles };
}

function indexOf(tenantId: string, group: readonly Searchable[]): Promise<Index> {
  const id = groupIds.get(group) ?? randomUUID();
  groupIds.set(group, id);
  return indexes.fetch(tenantId, id, () => inTurns(tenantId, buildIndex(group)));
}

/** Scores one word of a query for each command, by its best match: exact, as a prefix, or through a synonym. */
function matchesOf({ words, titles }: Index, term: string, isAcronym: boolean): Map<number, Match> {
  const matches = new Map<number, Match>();
  const note = (id: number, strength: number, terms: string[]): void => {
    const known = matches.get(id);
    matches.set(id, { strength: Math.max(strength, known?.strength ?? 0), terms: [...terms, ...(known?.terms ?? [])] });
  };
  const options = { tokenize: () => [term, ...synonymsOf(term)], prefix: (it: string) => it === term && it.length > 2 };
  for (const { id, match } of words.search(term, options)) {
    for (const [word, fields] of Object.entries(match)) {
      const weight = word === term ? 1 : word.startsWith(term) ? PREFIX_WEIGHT : SYNONYM_WEIGHT;
      note(id, weight * fields.reduce((sum, field) => sum + (FIELDS[field] ?? 0), 0) ** 0.5, [word]);
    }
  }
  for (const [id, title] of isAcronym ? titles.entries() : []) {
    const initials = title.map((word) => word[0]).join("");
    const at = initials.indexOf(term);
    if (at >= 0) note(id, PREFIX_WEIGHT, title.slice(at, at + term.length));
  }
  return matches;
}

/**
 * The commands that match a query in plain language, best first. Rare words count most, and a title scores higher the
 * more of it the query covers. A group's index is cached by its array, which must not change.
 */
export async function searchCommands<T extends Searchable>(
  tenantId: string,
  groups: readonly (readonly T[])[],
  query: string,
  may: (command: T) => boolean,
): Promise<T[]> {
  const built = await Promise.all(groups.map((group) => indexOf(tenantId, group)));
  const total = groups.reduce((sum, group) => sum + group.length, 0);
  const acronyms = acronymsOf(query);
  const found = new Map<T, { score: number; title: string[]; explained: Set<string> }>();
  for (const term of queryTermsOf(query).slice(0, MAX_SEARCH_WORDS)) {
    const acronym = acronyms.find((letters) => term === letters || term === `${letters}s`);
    const byGroup = await Promise.all(
      built.map((index) => inTurn(tenantId, () => matchesOf(index, acronym ?? term, acronym !== undefined))),
    );
    const rarity = Math.log(1 + total / byGroup.reduce((sum, matches) => sum + matches.size, 0));
    for (const [at, matches] of byGroup.entries()) {
      await inTurn(tenantId, () => {
        for (const [id, { strength, terms }] of matches) {
          const command = groups[at]?.[id] as T;
          const entry = found.get(command) ?? { score: 0, title: built[at]?.titles[id] ?? [], explained: new Set() };
          entry.score += strength * rarity;
          for (const word of terms) entry.explained.add(word);
          found.set(command, entry);
        }
      });
    }
  }
  const ranked = Array.from(found, ([command, { score, title, explained }]) => {
    const share = title.filter((word) => explained.has(word)).length / (title.length || 1);
    return { command, score: score * (1 + share) };
  }).sort((a, b) => b.score - a.score);
  const named = groups.flatMap((group) => group.filter(({ name }) => name === query.trim()));
  return [...new Set([...named, ...ranked.map(({ command }) => command)])].filter(may);
}
