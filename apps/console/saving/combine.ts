import { diffArrays } from "diff";

const DIFF_MS = 300;

/** Replaces the original's lines from `start` up to `end`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

const linesOf = (text: string): string[] => text.replace(/\n$/, "").split("\n");

function editsOf(original: string[], text: string): Edit[] | undefined {
  const parts = diffArrays(original, linesOf(text), { timeout: DIFF_MS });
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts ?? []) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const last = edits.at(-1)?.end === at ? edits.pop() : undefined;
      edits.push({ start: last?.start ?? at, end, lines: [...(last?.lines ?? []), ...(added ? value : [])] });
    }
    at = end;
  }
  return parts && edits;
}

const indentOf = ({ lines: [first = ""] }: Edit): number => first.length - first.trimStart().length;

/** Two people's changes to one text, as one text. It gives nothing if they changed the same lines. */
export function combine(was: string, mine: string, theirs: string): string | undefined {
  const original = linesOf(was);
  const [myEdits, theirEdits] = [editsOf(original, mine), editsOf(original, theirs)];
  if (!myEdits || !theirEdits) return undefined;
  const distinct = new Map([...theirEdits, ...myEdits].map((edit) => [JSON.stringify(edit), edit]));
  // Of two additions at one place, the more indented continues the line above, so it comes first.
  const edits = [...distinct.values()].sort((a, b) => a.start - b.start || a.end - b.end || indentOf(b) - indentOf(a));
  const pieces: string[][] = [];
  let at = 0;
  for (const { start, end, lines } of edits) {
    if (start < at) return undefined;
    pieces.push(original.slice(at, start), lines);
    at = end;
  }
  return [...pieces.flat(), ...original.slice(at)].join("\n") + (theirs.endsWith("\n") ? "\n" : "");
}
