import { canonicalJson } from "#core";
import type { Step } from "./section.ts";

export const same = (one: unknown, other: unknown): boolean => canonicalJson([one]) === canonicalJson([other]);

/** The keys of `wanted` whose values `current` does not have. A key that is left out asks for nothing. */
export function differing(wanted: object, current: object): string[] {
  return Object.entries(wanted)
    .filter(([key, value]) => value !== undefined && !same(value, (current as Record<string, unknown>)[key]))
    .map(([key]) => key);
}

/** What a step that changes only these keys shows of each side. */
export function changeOf(keys: string[], current: object | undefined, wanted: object): Pick<Step, "before" | "after"> {
  const only = (side: object): object => Object.fromEntries(Object.entries(side).filter(([key]) => keys.includes(key)));
  return { before: current && only(current), after: only(wanted) };
}
