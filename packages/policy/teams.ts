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

function losesTeam(source: string, from: string, to: string): boolean {
  const teams = teamsIn(source);
  if (teams !== "any") return teams.includes(from) && !teams.includes(to);
  // It may compare a part of the name, as with `startsWith`.
  const { texts } = new Expression(source);
  return !texts.includes(to) && texts.some((text) => text === from || (from.includes(text) && !to.includes(text)));
}

/** Whether an expression knows a team by its old name alone, and so would stop matching it after a rename. */
export const losesRenamedTeam = ({ rules }: Policy, from: string, to: string): boolean =>
  rules.flatMap(sourcesOf).some((source) => losesTeam(source, from, to));

/** One warning for each team that a rule tests for and that does not exist. A `deny` of such a team denies nobody. */
export async function missingTeamWarnings({ rules }: Policy, existing: () => Promise<string[]>): Promise<string[]> {
  const tests = rules.flatMap((rule) => {
    const tested = sourcesOf(rule)
      .map(teamsIn)
      .flatMap((teams) => (teams === "any" ? [] : teams));
    return [...new Set(tested)].map((team) => ({ name: rule.name, team }));
  });
  const teams = new Set(tests.length > 0 ? await existing() : []);
  return tests
    .filter(({ team }) => !teams.has(team))
    .map(({ name, team }) => `The rule "${name}" tests for the team "${team}". No team has exactly that name.`);
}
