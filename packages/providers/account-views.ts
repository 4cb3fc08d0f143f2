import { digestOf } from "#core";
import type { Definitions } from "./driver.ts";

// A server may show each account its own list. When the reading admin is gone, other members' accounts are used, and an
// item that one of them cannot see may still exist.

function combine<T extends object>(keyOf: (item: T) => string, accepted: T[], latest: T[], seen: T[]): T[] {
  const unchanged = new Set(accepted.map(versionOf));
  const byKey = new Map<string, T>();
  for (const item of [...seen.filter((one) => unchanged.has(versionOf(one))), ...seen, ...latest])
    if (!byKey.has(keyOf(item))) byKey.set(keyOf(item), item);
  return [...byKey.values()];
}

const versionOf = (item: object): string => ("hash" in item ? String(item.hash) : digestOf(item));

/**
 * What a server offers, as far as these accounts' views show. A definition has changed when some see it and none sees
 * it as it was accepted. One that none sees stays as it was last known, in `latest`.
 */
export function combineViews(accepted: Definitions, latest: Definitions, views: Definitions[]): Definitions {
  const part = <K extends "commands" | "prompts" | "templates">(
    list: K,
    keyOf: (item: Definitions[K][number]) => string,
  ): Definitions[K][number][] =>
    combine<Definitions[K][number]>(
      keyOf,
      accepted[list],
      latest[list],
      views.flatMap((view): Definitions[K][number][] => view[list]),
    );
  return {
    ...latest,
    commands: part("commands", ({ key }) => key),
    prompts: part("prompts", ({ name }) => name),
    templates: part("templates", ({ uriTemplate }) => uriTemplate),
  };
}
