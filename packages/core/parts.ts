import { MAX_PART_BYTES } from "./limits.ts";
import { Refusal } from "./refusal.ts";

function endOfPart(text: string, start: number): number {
  let slice = text.slice(start, start + MAX_PART_BYTES);
  for (let bytes = Buffer.byteLength(slice); bytes > MAX_PART_BYTES; bytes = Buffer.byteLength(slice)) {
    slice = slice.slice(0, Math.floor((slice.length * MAX_PART_BYTES) / bytes));
  }
  if (start + slice.length === text.length) return text.length;
  // At a line's end if there is one in the second half, else between words, and never inside a character.
  const cut = ["\n", " "].map((mark) => slice.lastIndexOf(mark) + 1).find((at) => at > slice.length / 2);
  return start + (cut ?? (/[\ud800-\udbff]/.test(slice.at(-1) ?? "") ? slice.length - 1 : slice.length));
}

/** Cuts text into parts that fit a host's limit on one result. Joined, they are the text. */
export function splitParts(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  do {
    const end = endOfPart(text, start);
    parts.push(text.slice(start, end));
    start = end;
  } while (start < text.length);
  return parts;
}

/** Parts count from 1. */
export function partOf(whole: string, part: number): { text: string; part: number; parts: number } {
  const parts = splitParts(whole);
  const text = parts[part - 1];
  if (text === undefined) throw new Refusal("invalid_input", `part: there are ${parts.length}, counted from 1.`);
  return { text, part, parts: parts.length };
}
