import type { StateBlock } from "markdown-it";

const DELIMITER_ROW = /^[-:| \t]+$/;

function cellCount(row: string): number {
  const cells = row.split(/(?<!\\)\|/);
  return cells.length - Number(cells[0] === "") - Number(cells.at(-1) === "");
}

/**
 * A block rule that keeps a table with uneven rows as its source. The table rule would drop the excess of a long
 * row, and pad short ones until a few kilobytes had become millions of cells.
 */
export function raggedTable(state: StateBlock, start: number, end: number): boolean {
  const line = (at: number): string =>
    state.src.slice((state.bMarks[at] ?? 0) + (state.tShift[at] ?? 0), state.eMarks[at]).trim();
  if (start + 2 >= end || !line(start).includes("|") || !DELIMITER_ROW.test(line(start + 1))) return false;
  const enders = state.md.block.ruler.getRules("blockquote");
  const isRow = (at: number): boolean =>
    line(at) !== "" && (state.sCount[at] ?? 0) >= state.blkIndent && !enders.some((ends) => ends(state, at, end, true));
  const columns = cellCount(line(start));
  let ragged = false;
  let next = start + 2;
  for (; next < end && isRow(next); next += 1) ragged ||= cellCount(line(next)) !== columns;
  if (!ragged) return false;
  state.push("code_block", "code", 0).content = state.getLines(start, next, state.blkIndent, false);
  state.line = next;
  return true;
}
