import { isWithin } from "#threads";
import { Expression } from "./expression.ts";

// What is within these bounds takes a millisecond or two, and is not worth sending to a thread.
const QUICK_SOURCE_CHARS = 400;
const QUICK_STEPS = 200_000;

export const areShort = (sources: string[]): boolean =>
  sources.reduce((sum, { length }) => sum + length, 0) <= QUICK_SOURCE_CHARS;

/** Whether these expressions are short and have no loop. */
export function areSimple(sources: string[]): boolean {
  try {
    return areShort(sources) && !sources.some((source) => new Expression(source).loops);
  } catch {
    return false;
  }
}

/** Whether simple rules or expressions of so many characters are surely quick on this value. */
export const isQuick = (chars: number, value: unknown): boolean => isWithin(value, QUICK_STEPS / Math.max(chars, 25));
