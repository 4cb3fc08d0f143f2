import { markdownTable } from "../tables/table.ts";

/** Text on a page, in points from its top left corner. */
export interface Fragment {
  text: string;
  left: number;
  right: number;
  /** The baseline of its last line. */
  y: number;
  size: number;
}

/** A line of prose, or the cells of a table's row. */
type Line = [Fragment, ...Fragment[]];

const BULLET = /^(?:[•●○◦▪■‣·–*-](?:\s+|$)|[•●○◦▪\uf0a7\uf0b7]\s*)/;
const NUMBERED = /^\d{1,3}[.)](\s|$)/;
const MAX_WRAPPED_LINES = 10;

function extend(cell: Fragment, next: Fragment, separator: string): void {
  cell.text += separator + next.text;
  cell.left = Math.min(cell.left, next.left);
  cell.right = Math.max(cell.right, next.right);
  cell.size = Math.max(cell.size, next.size);
  cell.y = next.y;
}

/** A row's first cell looks like lines of prose until its second is drawn, back up at the row's top. */
function joinFirstCell(lines: Line[], second: Fragment): boolean {
  const beside = (line: Line): boolean =>
    line.length === 1 && line[0].right < second.left && line[0].y > second.y - second.size / 2;
  const start = lines.findLastIndex((line) => !beside(line)) + 1;
  // With more lines than this, it is the page's next column and not a wrapped cell.
  if (lines.length - start > MAX_WRAPPED_LINES) return false;
  const first = lines[start]?.[0];
  if (first) for (const [wrapped] of lines.splice(start + 1)) extend(first, wrapped, " ");
  return true;
}

/** Follows the order of drawing, which keeps columns of prose apart and a cell's lines together. */
function linesOf(fragments: Fragment[]): Line[] {
  const lines: Line[] = [];
  let end = 0;
  for (const next of fragments) {
    const line = lines.at(-1) ?? [];
    const cell = line.at(-1);
    const gap = next.left - end;
    end = next.right;
    if (!cell) {
      lines.push([next]);
      continue;
    }
    const drop = (next.y - cell.y) / Math.max(cell.size, next.size);
    const marker = line.length === 1 && cell.text.length < 5 && BULLET.test(cell.text);
    const wraps =
      line.length > 1 &&
      drop > 0 &&
      drop < (Math.abs(next.left - cell.left) < next.size * 2 ? 4 : 1.6) &&
      next.left > (line.at(-2)?.right ?? 0);
    if (Math.abs(drop) < 0.6 && gap > -next.size && (gap < next.size * 0.65 || marker)) {
      extend(cell, next, gap > next.size * 0.12 ? " " : "");
    } else if (next.left > cell.right && drop < 0.9 && joinFirstCell(lines, next)) lines.at(-1)?.push(next);
    else if (wraps) extend(cell, next, " ");
    else lines.push([next]);
  }
  return lines;
}

/** The fullest row gives the columns, and each cell goes to the one that it overlaps most. */
function tableOf(lines: Line[]): string {
  const columns = lines.reduce((fullest, line) => (line.length > fullest.length ? line : fullest));
  const rows = lines.map((line) => {
    const cells = columns.map(() => "");
    line.forEach(({ text, left, right }, index) => {
      const overlaps = columns.map((column) => Math.min(right, column.right) - Math.max(left, column.left));
      const column = line.length === columns.length ? index : overlaps.indexOf(Math.max(...overlaps));
      cells[column] = `${cells[column]} ${text}`;
    });
    return { cells };
  });
  return markdownTable(rows);
}

/** The sizes of headings, largest first: those well above the size that most of the text has. */
function headingSizes(lines: Line[]): number[] {
  const letters = new Map<number, number>();
  for (const { size, text } of lines.flat()) {
    letters.set(Math.round(size), (letters.get(Math.round(size)) ?? 0) + text.length);
  }
  const body = [...letters].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 0;
  return [...letters.keys()].filter((size) => size >= body * 1.15).sort((a, b) => b - a);
}

function pageMarkdown(lines: Line[], headings: number[]): string {
  const margin = lines.reduce((most, [{ right }]) => Math.max(most, right), 0);
  let markdown = "";
  let above: Fragment | undefined;
  for (let index = 0; index < lines.length; index += 1) {
    let end = index;
    while ((lines[end]?.length ?? 0) > 1) end += 1;
    const line = lines[index];
    if (!line || end - index > 1) {
      markdown += `\n\n${tableOf(lines.slice(index, end))}`;
      above = undefined;
      index = end - 1;
      continue;
    }
    const [first] = line;
    const text = line.map((cell) => cell.text).join(" ");
    const level = headings.indexOf(Math.round(first.size)) + 1;
    const close = above && Math.abs(above.size - first.size) < 1 && Math.abs(first.y - above.y) < first.size * 1.7;
    const item = !level && (BULLET.test(text) || NUMBERED.test(text));
    if (item) markdown += `${close ? "\n" : "\n\n"}${text.replace(BULLET, "- ")}`;
    else if (above && close) markdown += `${level || above.right > margin * 0.75 ? " " : "\n"}${text}`;
    else markdown += `\n\n${level ? `${"#".repeat(Math.min(level, 6))} ` : ""}${text}`;
    above = first;
  }
  return markdown.trim();
}

/** A PDF holds no structure to rely on, so headings are told by their size, and tables by their gaps. */
export function pagesToMarkdown(pages: Fragment[][]): string[] {
  const lines = pages.map(linesOf);
  const headings = headingSizes(lines.flat());
  return lines.map((page) => pageMarkdown(page, headings));
}
