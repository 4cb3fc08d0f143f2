import { LRUCache } from "lru-cache";
import type { Policy } from "#api";
import { EXPRESSION_CACHE_BYTES } from "#core";
import { Expression } from "./expression.ts";
import { sourcesOf } from "./judge.ts";

/** The teams that an expression asks about, or `any` if their names cannot be read off. */
type Teams = string[] | "any";

const known = new LRUCache<string, Teams>({
  maxSize: EXPRESSION_CACHE_BYTES,
  sizeCalculation: (_teams, source) => 4 * source.length,
});

const MAY_READ_TEAMS = /\bmember\b(?!\.(id|kind|name|email|roles)\b)/;

function read(source: string): Teams {
  try {
    const { paths, teamsTested } = new Expression(source);
    const uses = paths.filter(([root, field = "groups"]) => root === "member" && field === "groups");
    return uses.length === teamsTested.length ? teamsTested : "any";
  } catch {
    return "any";
  }
}

function teamsIn(source: string): Teams {
  if (!MAY_READ_TEAMS.test(source)) return [];
  const teams = known.get(source) ?? read(source);
  known.set(source, teams);
  return teams;
}

/** Whether being in a team could change a verdict. Any use of `member.groups` but `'NAME' in member.groups` names every team. */
export function namesTeam({ rules }: Policy, name: string): boolean {
  return rules
    .flatMap(sourcesOf)
    .map(teamsIn)
    .some((teams) => teams === "any" || teams.includes(name));
}
