import type { KeyDemand } from "#api";
import { type Json, listOf, MAX_KEY_DEMANDS, MAX_LABEL_CHARS, objectOf, oneLine, toStorable } from "#core";
import { own, textOf } from "./json.ts";
import { resolveOrEmpty } from "./refs.ts";

type Key = KeyDemand["ways"][number][number];

export const securitySchemesOf = (document: Json): Json =>
  objectOf(document.securityDefinitions ?? objectOf(document.components).securitySchemes);

function keyOf({ type, in: place, name }: Json): Key[] {
  if (type !== "apiKey" || (place !== "header" && place !== "query" && place !== "cookie")) return [];
  return [{ in: place, name: toStorable(oneLine(textOf(name)).slice(0, MAX_LABEL_CHARS)) }];
}

const usesAuthorization = ({ type }: Json): boolean =>
  ["http", "basic", "oauth2", "openIdConnect"].includes(textOf(type));

/** The security requirements of these operations that name an API key and cannot be met with nothing. */
export function keyDemandsOf(document: Json, operations: unknown[]): KeyDemand[] {
  const schemes = securitySchemesOf(document);
  const uses = new Map<unknown, number>();
  for (const operation of operations) {
    const security = objectOf(operation).security ?? document.security;
    uses.set(security, (uses.get(security) ?? 0) + 1);
  }
  const demands = new Map<string, KeyDemand>();
  for (const [security, count] of uses) {
    const choices = listOf(security)
      .slice(0, MAX_KEY_DEMANDS)
      .map((choice) => Object.keys(objectOf(choice)).slice(0, MAX_KEY_DEMANDS))
      .map((names) => names.map((name) => resolveOrEmpty(document, own(schemes, name))));
    const ways = choices.map((choice) =>
      choice.flatMap((scheme): Key[] =>
        usesAuthorization(scheme) ? [{ in: "header", name: "Authorization" }] : keyOf(scheme),
      ),
    );
    if (choices.flat().flatMap(keyOf).length === 0 || ways.some((way) => way.length === 0)) continue;
    const id = JSON.stringify(ways);
    demands.set(id, { operations: (demands.get(id)?.operations ?? 0) + count, ways });
  }
  return [...demands.values()].sort((a, b) => b.operations - a.operations).slice(0, MAX_KEY_DEMANDS);
}
