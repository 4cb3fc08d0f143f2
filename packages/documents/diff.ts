import { setImmediate as nextTurn } from "node:timers/promises";
import { type StructuredPatch, structuredPatch } from "diff";
import { DIFF_TIMEOUT_MS, MAX_DIFF_CHARS, MAX_DIFF_LINES } from "#core";

export interface Hunk {
  oldStart: number;
  newStart: number;
  /** Each begins with "+", "-" or a space. */
  lines: string[];
}

export interface Diff {
  /** False when there are more changes than are shown. */
  complete: boolean;
  hunks: Hunk[];
}

const CONTEXT = 3;

const PARTS_A_TURN = 20;

async function linesOf(parts: Iterable<string>): Promise<string[]> {
  const lines: string[] = [];
  let open = "";
  let count = 0;
  for (const part of parts) {
    const [first = "", ...others] = part.split("\n");
    open += first;
    for (const next of others) {
      lines.push(open.endsWith("\r") ? open.slice(0, -1) : open);
      open = next;
    }
    if (++count % PARTS_A_TURN === 0) await nextTurn();
  }
  if (open !== "") lines.push(open);
  return lines;
}

const textOf = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

async function compare(before: string[], after: string[]): Promise<Hunk[]> {
  const small = [...before, ...after].reduce((size, line) => size + line.length + 1, 0) <= MAX_DIFF_CHARS;
  // With a callback the library yields to the event loop after each edit.
  const options = { context: CONTEXT, timeout: DIFF_TIMEOUT_MS };
  const patch = await new Promise<StructuredPatch | undefined>((callback) =>
    small
      ? structuredPatch("", "", textOf(before), textOf(after), undefined, undefined, { ...options, callback })
      : callback(undefined),
  );
  if (patch) return patch.hunks;
  // The texts are too different to align in time, so show everything as removed and then added.
  const marked = (mark: string, lines: string[]): string[] =>
    lines.slice(0, MAX_DIFF_LINES + 1).map((line) => mark + line);
  return [{ oldStart: 1, newStart: 1, lines: [...marked("-", before), ...marked("+", after)] }];
}

/** Removed and added lines each have their own limit, so that a rewrite does not show only its removals. */
function bounded(all: Hunk[]): Diff {
  const spent = new Map<string, { lines: number; chars: number }>();
  const fits = (line: string): boolean => {
    const { lines = 0, chars = 0 } = spent.get(line.charAt(0)) ?? {};
    spent.set(line.charAt(0), { lines: lines + 1, chars: chars + line.length });
    return lines < MAX_DIFF_LINES && chars + line.length <= MAX_DIFF_CHARS;
  };
  const hunks: Hunk[] = [];
  for (const hunk of all) {
    const lines = hunk.lines.filter(fits);
    hunks.push({ ...hunk, lines });
    if (lines.length < hunk.lines.length) return { complete: false, hunks };
  }
  return { complete: true, hunks };
}

/** Compares two texts, each given in parts, line by line, in bounded time, with a bounded answer. */
export async function diffTexts(oldText: Iterable<string>, newText: Iterable<string>): Promise<Diff> {
  const [before, after] = [await linesOf(oldText), await linesOf(newText)];
  // A long log with a few new lines is the usual case, so the equal ends are cut off first.
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head += 1;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  const [skip, drop] = [Math.max(0, head - CONTEXT), Math.max(0, tail - CONTEXT)];

  const hunks = await compare(before.slice(skip, before.length - drop), after.slice(skip, after.length - drop));
  return bounded(
    hunks.map(({ oldStart, newStart, lines }) => ({ oldStart: oldStart + skip, newStart: newStart + skip, lines })),
  );
}
