import MarkdownIt, { type Token } from "markdown-it";
import type { Content, ContentText } from "pdfmake/interfaces";
import { readTrends } from "#api";
import { type Footnotes, withFootnotes } from "./footnotes.ts";
import type { PrintableText } from "./printable-text.ts";
import { CELL_PADDING, COLOUR, RULED } from "./theme.ts";
import { drawTrends } from "./trends.ts";

export interface Setting {
  printable: PrintableText;
  /** In points. */
  width: number;
  /** A model's headings are set small, so that none can pass for a section of the pack. */
  modelWritten: boolean;
  footnotes?: Footnotes;
}

type Run = Pick<ContentText, "bold" | "italics" | "decoration" | "color"> & { text: string };

interface Block {
  token: Token;
  children: Block[];
}

const MAX_DEPTH = 10;
const MAX_COLUMNS = 10;
const MAX_REPEATED_HEADER_CHARS = 300;
/** pdfmake loses a row that must stay whole and is taller than a page, so only short ones must. */
const MAX_UNBROKEN_CELL_BYTES = 100;
const INDENT = 18;
/** In points, a little over the average in a table. */
const LETTER_WIDTH = 4.7;
/** pdfmake's time grows with the square of a word's length, and of a paragraph's, so both are cut. */
const PIECE = /[\s\S]{1,1500}(?:\s|$)|[\s\S]{1,500}/gu;
const MAX_PARAGRAPH_CHARS = 4_000;
const OVERLONG_WORD = /[!-~]{200}(?=[!-~])/g;

// Links and images stay the text that they were written as, so nothing is fetched and no address is hidden.
const parser = new MarkdownIt({ html: false }).disable(["link", "image", "autolink", "reference", "entity"]);

function nest(tokens: Token[]): Block[] {
  const top: Block[] = [];
  const open = [top];
  for (const token of tokens) {
    if (token.nesting < 0) {
      open.pop();
      continue;
    }
    const block: Block = { token, children: [] };
    open.at(-1)?.push(block);
    if (token.nesting > 0) open.push(block.children);
  }
  return top;
}

const wordsOf = ({ children, info, content, type }: Token): string =>
  children?.map(wordsOf).join("") ?? (type === "fence" || type === "list_item_open" ? info + content : content);

const textOf = ({ token, children }: Block): string => wordsOf(token) + children.map(textOf).join("");

const substance = (text: string): string => text.replace(/[\s\\#>*_`~|:=+.)-]/g, "");

/** Pieces of text that flow together, until the paragraph is long enough to be continued on a new line. */
function flow(runs: Run[], { printable }: Setting): Content[] {
  const paragraphs: Content[][] = [];
  let length = Number.POSITIVE_INFINITY;
  for (const run of runs) {
    for (const piece of run.text.replace(OVERLONG_WORD, "$&\n").match(PIECE) ?? []) {
      if (length > MAX_PARAGRAPH_CHARS) {
        paragraphs.push([]);
        length = 0;
      }
      const text = printable.of(piece);
      paragraphs.at(-1)?.push({ ...run, text });
      length += text.length;
    }
  }
  return paragraphs.map((text) => ({ text }));
}

function inline(block: Block, setting: Setting): Content[] {
  const depth: Record<string, number> = {};
  const runs = (block.children[0]?.token.children ?? []).flatMap(({ type, tag, nesting, content }): Run[] => {
    depth[tag] = (depth[tag] ?? 0) + nesting;
    if (nesting !== 0) return [];
    if (type.endsWith("break")) return [{ text: type === "hardbreak" ? "\n" : " " }];
    return [
      {
        text: content,
        ...(depth.strong && { bold: true }),
        ...(depth.em && { italics: true }),
        ...(depth.s && { decoration: "lineThrough" as const }),
        ...(type === "code_inline" && { color: COLOUR.soft }),
      },
    ];
  });
  const noted = runs.flatMap((run, index) =>
    withFootnotes(run, setting.footnotes, index === 0 && !setting.modelWritten),
  );
  return flow(noted, setting);
}

function verbatim(text: string, setting: Setting): Content {
  const lines = text.replace(/\n$/, "").split("\n");
  const stack = lines.flatMap((line) => flow([{ text: line || " " }], setting));
  return { stack, style: "verbatim" };
}

/** Each column gets room for its longest word, as far as there is any, and the rest goes by the length of its cells. */
function columnWidths(rows: string[][], room: number): number[] {
  const longest = (column: number, cap: number, pieces: (cell: string) => string[]): number =>
    rows.reduce(
      (most, row) => pieces(row[column] ?? "").reduce((n, { length }) => Math.max(n, Math.min(length, cap)), most),
      1,
    );
  const columns = [...(rows[0] ?? []).keys()];
  const least = columns.map((column) => LETTER_WIDTH * longest(column, 12, (cell) => cell.split(/\s/)));
  const wishes = columns.map((column) => longest(column, 70, (cell) => [cell]));
  const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
  const spare = room - sum(least);
  const shares = spare < 0 ? least : wishes;
  return least.map((width, column) => width + (spare * (shares[column] ?? 0)) / sum(shares));
}

function table({ children }: Block, setting: Setting): Content {
  const rows = children.flatMap((group) => group.children.map((row) => row.children));
  const header = rows[0] ?? [];
  const room = setting.width - header.length * 2 * CELL_PADDING;
  const body = rows.map((row, index) =>
    row.map((cell) => ({ stack: inline(cell, setting), ...(index === 0 && { bold: true, fillColor: COLOUR.well }) })),
  );
  const headerRows = header.map(textOf).join("").length <= MAX_REPEATED_HEADER_CHARS ? 1 : 0;
  const widths = columnWidths(
    rows.map((row) => row.map(textOf)),
    room,
  );
  const dontBreakRows =
    !setting.modelWritten && rows.flat().every((cell) => Buffer.byteLength(textOf(cell)) <= MAX_UNBROKEN_CELL_BYTES);
  return { table: { body, headerRows, widths, dontBreakRows }, layout: RULED, style: "table" };
}

function list({ token, children }: Block, setting: Setting): Content {
  const stack = children.map((item) => {
    const marker = token.type === "bullet_list_open" ? "•" : `${item.token.info}.`;
    const indent = Math.max(INDENT, 6 * marker.length);
    const width = setting.width - indent;
    return {
      columns: [
        { text: marker, width: indent },
        { stack: blocks(item.children, { ...setting, width }), width },
      ],
    };
  });
  return { stack, style: "block" };
}

function blocks(tree: Block[], setting: Setting): Content[] {
  return tree.map((block): Content => {
    const { type, tag, info, content, hidden } = block.token;
    switch (type) {
      case "heading_open": {
        const major = !setting.modelWritten && (tag === "h1" || tag === "h2");
        // The contents page takes only a heading that is one piece of text.
        if (major && tag === "h2")
          return { text: setting.printable.of(textOf(block)), style: tag, headlineLevel: 1, tocItem: true };
        return {
          stack: inline(block, setting),
          style: major ? tag : "minorHeading",
          ...(!setting.modelWritten && { headlineLevel: 1 }),
        };
      }
      case "paragraph_open":
        return { stack: inline(block, setting), ...(hidden ? { marginBottom: 2 } : { style: "block" }) };
      case "bullet_list_open":
      case "ordered_list_open":
        return list(block, setting);
      case "blockquote_open":
        return {
          stack: blocks(block.children, { ...setting, width: setting.width - INDENT }),
          marginLeft: INDENT,
          italics: true,
        };
      case "table_open":
        return table(block, setting);
      case "hr":
        return { text: "* * *", alignment: "center", color: COLOUR.soft, style: "block" };
      default: {
        const trends = setting.modelWritten ? undefined : readTrends(info, content);
        return trends ? drawTrends(trends, setting.width) : verbatim(info ? `${info}\n${content}` : content, setting);
      }
    }
  });
}

function tooWide(tokens: Token[]): boolean {
  let columns = 0;
  return tokens.some(({ type }) => {
    columns = type === "tr_open" ? 0 : columns + Number(type === "th_open");
    return columns > MAX_COLUMNS;
  });
}

/** Formats Markdown, or shows its source where formatting would lose some of it, as a row's surplus cells would be. */
export function typeset(source: string, setting: Setting): Content[] {
  const tokens = parser.parse(source, {});
  const whole = substance(tokens.map(wordsOf).join("")) === substance(source);
  const fits = !tooWide(tokens) && tokens.every(({ level }) => level <= MAX_DEPTH);
  return whole && fits ? blocks(nest(tokens), setting) : [verbatim(source, setting)];
}
