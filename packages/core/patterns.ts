/** Matches a pattern in which `*` is any text. It does not backtrack, because pattern and name are both untrusted. */
function matcherOf(pattern: string): (name: string) => boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return (name) => name === first;
  return (name) => {
    if (!name.startsWith(first)) return false;
    let at = first.length;
    for (const part of rest) {
      const found = name.indexOf(part, at);
      if (found < 0) return false;
      at = found + part.length;
    }
    return name.length - last.length >= at && name.endsWith(last);
  };
}

/** Prepares a rule's patterns, to be tried on the names of many commands. */
export function coverageOf(patterns: string[]): (names: string[]) => boolean {
  const matchers = patterns.map(matcherOf);
  return (names) => matchers.some((fits) => names.some(fits));
}

export const covers = (patterns: string[], names: string[]): boolean => coverageOf(patterns)(names);

export const isPattern = (name: string): boolean => name.includes("*");

/** A name that fits both patterns and as few others as it can, if any name fits both. Its free text is `…`. */
export function nameFittingBoth(one: string, other: string): string | undefined {
  const parts = [one, other].map((pattern) => pattern.split("*"));
  const longest = (at: number): string =>
    parts.map((each) => each.at(at) ?? "").sort((a, b) => b.length - a.length)[0] ?? "";
  const name = [longest(0), ...parts.flatMap((each) => each.slice(1, -1)), longest(-1)].join("…");
  return covers([one], [name]) && covers([other], [name]) ? name : undefined;
}
