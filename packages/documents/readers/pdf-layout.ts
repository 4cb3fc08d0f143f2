import type { Table } from "../tables/table.ts";
import { escapeLineStart } from "./markdown-text.ts";
import type { Fragment } from "./pdf-glyphs.ts";
import { type Cell, type PageTable, PdfTable, spacedTable } from "./pdf-tables.ts";
import { Words, WRAP } from "./pdf-words.ts";

/** A page's ruled tables, and the text between them. */
export interface PageContent {
  blocks: (PageTable | Fragment[])[];
  height: number;
}

interface WrittenPage {
  markdown: string;
  /** Its text in a table that began on an earlier page, and is written there. */
  elsewhere: string;
}

/** A line of prose, or the cells of a table's row. */
type Line = [Fragment, ...Fragment[]];

const BULLET = /^(?:[•●○◦▪■‣·–*-](?:\s+|$)|[•●○◦▪]\s*)/;
const NUMBERED = /^\d{1,3}[.)](\s|$)/;
const CLAUSE = /^(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d{1,3}(?:\.\d{1,3})+\.?)$/i;
const MAX_WRAPPED_LINES = 10;

function extend(cell: Fragment, next: Fragment, separator: string): void {
  cell.pieces ??= [{ ...cell }];
  cell.pieces.push(...(next.pieces ?? [next]));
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
  // A footer may be drawn before the top of the page.
  if (first && first.y > second.y + second.size * 2 * MAX_WRAPPED_LINES) return false;
  if (first) for (const [wrapped] of lines.splice(start + 1)) extend(first, wrapped, WRAP);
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
    else if (wraps) extend(cell, next, WRAP);
    else lines.push([next]);
  }
  return lines;
}

/** The sizes of headings, largest first: those well above the size that most of the text has. */
function headingSizes(texts: { text: string; size?: number }[]): number[] {
  const letters = new Map<number, number>();
  for (const { size = 0, text } of texts) {
    letters.set(Math.round(size), (letters.get(Math.round(size)) ?? 0) + text.length);
  }
  const body = [...letters].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 0;
  return [...letters.keys()].filter((size) => size >= body * 1.15).sort((a, b) => b - a);
}

type FirstCell = Pick<Fragment, "right" | "size">;
type Block = Line | PageTable;

const isLine = (block: Block | PdfTable): block is Line => Array.isArray(block);
const topOf = (block: Block): number => (isLine(block) ? block[0].y : block.top);
/** A number that hangs before its text. */
const isClause = (line: Line): boolean => line.length === 2 && CLAUSE.test(line[0].text);
const textOf = (line: Line): string => line.map(({ text }) => text).join(" ");

/** A page's running header and footer: lines near its edge that other pages repeat, or that hold its number. */
function furnitureOf(pages: { lines: Line[]; height: number }[]): Set<Line> {
  const keyOf = (line: Line): string => `${Math.round(line[0].y / 4)} ${textOf(line).replace(/\d+/g, "0")}`;
  const outer = pages.map(({ lines, height }) => lines.filter(([{ y }]) => y < height * 0.14 || y > height * 0.86));
  const counts = new Map<string, number>();
  for (const keys of outer.map((lines) => new Set(lines.map(keyOf)))) {
    for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return new Set(
    outer.flatMap((lines, page) =>
      lines.filter((line) => {
        // The rows and the repeated header of a table with no borders have others like them close by.
        const near = (other: Line): boolean =>
          other !== line &&
          (other.length > 1 || line.length > 2) &&
          Math.abs(other[0].y - line[0].y) < line[0].size * 3;
        if (line.length > 1 && pages[page]?.lines.some(near)) return false;
        return (
          (counts.get(keyOf(line)) ?? 0) > 1 || /^(?:page |- ?)?\d{1,4}(?: ?(?:of|\/) ?\d+| ?-)?$/i.test(textOf(line))
        );
      }),
    ),
  );
}

/** Gathers neighbouring lines of several cells into tables. `open` is the last page's last row's first cell. */
function withSpacedTables(blocks: Block[], furniture: Set<Line>, open: FirstCell | undefined): Block[] {
  const body = (block: Block | undefined): block is Line =>
    block !== undefined && isLine(block) && !furniture.has(block);
  const isRow = (block: Block | undefined): block is Line => body(block) && block.length > 1;
  const [indent, size = 0] = [open?.right, open?.size];
  const start = blocks.findIndex((block) => !isLine(block) || body(block));
  const gathered: Block[] = [];
  for (let index = 0; index < blocks.length; index += 1) {
    const rows: Line[] = [];
    const first = indent !== undefined && index === start;
    let end = index;
    for (let line = blocks[end]; body(line); line = blocks[++end]) {
      const [above, below] = [rows.at(-1), blocks[end + 1]];
      // The rest of a row that the page break cut comes first, or under the repeated header.
      const cut = first && line.length === 1 && line[0].left > indent && line[0].size < size + 0.5;
      if (cut && above?.[0].rest && line[0].y - above[0].y < size * 2) {
        extend(above[0], line[0], WRAP);
        continue;
      }
      if (cut && rows.length < 2 && !above?.[0].rest) {
        rows.push([{ ...line[0], pieces: [...(line[0].pieces ?? [line[0]])], rest: true }]);
        continue;
      }
      // A short line close between two rows is a row with one cell.
      const lone =
        above &&
        isRow(below) &&
        line[0].right < (below[1]?.left ?? 0) &&
        line[0].y - above[0].y < line[0].size * 2.5 &&
        line[0].size < above[0].size + 0.5;
      if (line.length === 1 && !lone) break;
      rows.push(line);
    }
    // One row is enough at the top of a page, where it may end the last page's table.
    if (
      (rows.length > 1 || (first && rows[0] && !rows[0][0].rest)) &&
      !rows.every((row) => row.length < 2 || isClause(row))
    ) {
      gathered.push(spacedTable(rows));
      index = end - 1;
    } else gathered.push(...blocks.slice(index, index + 1));
  }
  return gathered;
}

/** Joins each table that ends a page with the one that begins the next. What stood between them comes after it. */
function joinTables(
  pages: Block[][],
  furniture: Set<Line>,
): { page: (Line | PdfTable)[]; rest: PageTable | undefined }[] {
  let open: PdfTable | undefined;
  let spaced: FirstCell | undefined;
  return pages.map((lines, page) => {
    const blocks = withSpacedTables(lines, furniture, spaced);
    const body = blocks.filter((block) => !isLine(block) || !furniture.has(block));
    const above = open;
    [open, spaced] = [undefined, undefined];
    let rest: PageTable | undefined;
    const own = blocks.flatMap((block): (Line | PdfTable)[] => {
      if (isLine(block)) return [block];
      const goesOn = above && !rest && !body.some((other) => topOf(other) < block.top) && above.continueWith(block);
      const table = goesOn ? above : new PdfTable(block, page + 1);
      // Only footnotes, in smaller type, may stand under a table that goes on.
      const size = block.rows.at(-1)?.find(({ text }) => text)?.size ?? 0;
      if (!body.some((other) => topOf(other) > block.top && !(isLine(other) && other[0].size < size - 0.5)))
        [open, spaced] = [
          table,
          block.lines?.at(-1)?.[0] ?? (block.implied ? { right: block.edges[1] ?? 0, size } : undefined),
        ];
      if (goesOn) rest = block;
      return goesOn ? [] : [table];
    });
    return { page: own, rest };
  });
}

/** Prose as lines of Markdown, each with the mark that it begins with. */
function proseOf(lines: Line[], headings: number[], margin: number): { mark: string; text: string }[] {
  const written: { mark: string; text: string }[] = [];
  let above: Fragment | undefined;
  for (const line of lines) {
    const [first] = line;
    const text = textOf(line);
    const last = written.at(-1);
    const level = headings.indexOf(Math.round(first.size)) + 1;
    const close = above && Math.abs(above.size - first.size) < 1 && Math.abs(first.y - above.y) < first.size * 1.7;
    const cut = /[\p{L}\p{N}][-\u2010\u00ad]\ufdd1?$/u.test(above?.text ?? "") && (close || /^\p{Ll}/u.test(text));
    const item = level ? undefined : (BULLET.exec(text) ?? NUMBERED.exec(text))?.[0];
    if (last && cut && !BULLET.test(text)) last.text += WRAP + text;
    else if (item && item !== text) {
      const mark = `${close ? "\n" : "\n\n"}${BULLET.test(item) ? "- " : item}`;
      written.push({ mark, text: text.slice(item.length) });
    } else if (last && above && close && !isClause(line) && (level || above.right > margin * 0.75))
      last.text += WRAP + text;
    else written.push({ mark: close ? "\n" : `\n\n${level ? `${"#".repeat(Math.min(level, 6))} ` : ""}`, text });
    above = line.at(-1);
  }
  return written;
}

/** A PDF holds no structure to rely on, so headings are told by their size, and tables by their borders or their gaps. */
export async function layOut(contents: PageContent[]): Promise<{ pages: WrittenPage[]; tables: Table[] }> {
  const blocks = contents.map((page) =>
    page.blocks.flatMap((block): Block[] => (Array.isArray(block) ? linesOf(block) : [block])),
  );
  const lines = blocks.map((page) => page.filter(isLine));
  const texts = blocks.flat().flatMap((block): (Fragment | Cell)[] => (isLine(block) ? block : block.rows.flat()));
  const words = await Words.of(texts.map(({ text }) => text));
  const headings = headingSizes(texts);
  const furniture = furnitureOf(contents.map(({ height }, page) => ({ height, lines: lines[page] ?? [] })));
  const tables: Table[] = [];
  const pages = joinTables(blocks, furniture).map(({ page, rest }, index) => {
    const margin = (lines[index] ?? []).reduce((most, [{ right }]) => Math.max(most, right), 0);
    let markdown = "";
    let prose: Line[] = [];
    for (const block of [...page, undefined]) {
      if (block && isLine(block)) {
        prose.push(block);
        continue;
      }
      for (const { mark, text } of proseOf(prose, headings, margin))
        markdown +=
          mark +
          (mark.includes("#")
            ? words.markdown(text).replace(/ (#+)$/, " \\$1")
            : escapeLineStart(words.markdown(text)));
      prose = [];
      const table = block?.write(words);
      if (table) markdown += `\n\n${table.markdown}`;
      tables.push(...(table?.checked ?? []));
    }
    const continued = rest?.rows.flat() ?? [];
    return { markdown: markdown.trim(), elsewhere: continued.map(({ text }) => text).join(" ") };
  });
  return { pages, tables };
}
