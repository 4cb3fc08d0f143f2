import { compareNumber, LosslessNumber, parse } from "lossless-json";
import { checkDepth } from "./input.ts";

// Matches text that may hold a long or an extreme number. Only such text gets the lossless parser, which is slow.
const MAY_CHANGE = /(?:^|[\s:,[])-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{2})/;

/** Whether a JSON number keeps its value when it is parsed and written again, as `1.50` does. */
export function keepsValue(digits: string): boolean {
  const number = Number(digits);
  return Number.isFinite(number) && compareNumber(digits, String(number)) === 0;
}

/** The paths of the numbers in valid JSON text whose values `JSON.parse` changes. */
export function inexactNumbers(text: string): string[][] {
  if (!MAY_CHANGE.test(text)) return [];
  const found: string[][] = [];
  const visit = (value: unknown, path: string[]): void => {
    if (value instanceof LosslessNumber) {
      if (!keepsValue(value.value)) found.push(path);
    } else if (typeof value === "object" && value !== null) {
      for (const [key, child] of Object.entries(value)) visit(child, [...path, key]);
    }
  };
  visit(parse(text.replace(/^\uFEFF/, ""), null, { onDuplicateKey: ({ newValue }) => newValue }), []);
  return found;
}

/** Puts NaN at each path, so that `checkJson` refuses it. Numbers above 2^53 are left, as it refuses those anyway. */
export function markInexact(parsed: unknown, paths: string[][]): unknown {
  const root = { parsed };
  for (const path of paths) {
    const keys = ["parsed", ...path];
    const last = keys.pop() as string;
    const holder = keys.reduce((node, key) => node[key] as Record<string, unknown>, root as Record<string, unknown>);
    if (Math.abs(holder[last] as number) <= Number.MAX_SAFE_INTEGER) holder[last] = Number.NaN;
  }
  return root.parsed;
}

/** `JSON.parse` for a value that goes to `checkJson` next, which then names any number that lost digits. */
export function parseMarkingInexact(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  checkDepth(parsed);
  return markInexact(parsed, inexactNumbers(text));
}
