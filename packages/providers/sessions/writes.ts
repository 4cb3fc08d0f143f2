import { canonicalJson, type Json, MAX_SESSION_WRITES_SHOWN, MAX_SHOWN_INPUT_CHARS, toStorable } from "#core";

/** A write or consequential call, as reviewers of later requests in its session see it. */
export interface Write {
  /** Identifies the write, so that its outcome can be filled in later. */
  id: string;
  command: string;
  input: Json | string;
  at: string;
  /** `unknown` also while it is under way. */
  outcome: "done" | "failed" | "unknown";
  /** The request that allowed it, if it needed one. */
  request?: string;
}

/** The input itself or, if that is long, the start of its JSON. */
export function shownInput(input: Json): Json | string {
  const text = canonicalJson(input);
  return text.length <= MAX_SHOWN_INPUT_CHARS ? input : `${toStorable(text.slice(0, MAX_SHOWN_INPUT_CHARS))}…`;
}

/**
 * Adds a write. A full list drops the oldest call of its most frequent command, so that many small writes do not push
 * out a rare one, such as the call that chose a database.
 */
export function withWrite(writes: Write[], write: Write): Write[] {
  const all = [...writes, write];
  if (all.length <= MAX_SESSION_WRITES_SHOWN) return all;
  const counts = all.map(({ command }) => all.filter((other) => other.command === command).length);
  return all.toSpliced(counts.indexOf(Math.max(...counts)), 1);
}
