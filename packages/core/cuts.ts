import { MAX_PART_BYTES } from "./limits.ts";

/** A longer header is not repeated: it would leave too little room for the rows. */
const MAX_HEADER_BYTES = MAX_PART_BYTES / 2;

/** Cuts one text from its start to its end, and remembers which table it is in. */
export interface Cutter {
  /** What the next part must begin with to stand alone. */
  header: string;
  /** Takes what fits of the rest of the text, and gives the length of the next part. */
  cut(fitting: string): number;
}

/** The start of a text that fits in so many bytes, in whole characters. */
export function startThatFits(text: string, maxBytes: number): string {
  let slice = text.slice(0, maxBytes);
  for (let bytes = Buffer.byteLength(slice); bytes > maxBytes; bytes = Buffer.byteLength(slice)) {
    slice = slice.slice(0, Math.floor((slice.length * maxBytes) / bytes));
  }
  return slice;
}

/** At a line's end if there is one in the second half, else between words, and never inside a character. */
export function plainCut(fitting: string): number {
  const cut = ["\n", " "].map((mark) => fitting.lastIndexOf(mark) + 1).find((at) => at > fitting.length / 2);
  return cut ?? (/[\ud800-\udbff]/.test(fitting.at(-1) ?? "") ? fitting.length - 1 : fitting.length);
}

const repeatable = (...choices: string[]): string =>
  choices.find((header) => Buffer.byteLength(header) <= MAX_HEADER_BYTES) ?? "";

const isRule = (line: string): boolean => /^[\s|:-]+$/.test(line) && line.includes("|") && line.includes("-");

interface MarkdownPlace {
  heading: string;
  /** The header and the rule of the table that is open. */
  table: string;
  fence: string;
  above: string;
}

function after(place: MarkdownPlace, line: string): MarkdownPlace {
  const { heading, table, fence, above } = place;
  const mark = /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1] ?? "";
  if (fence) return mark.startsWith(fence) ? { ...place, fence: "" } : place;
  if (mark) return { heading, table: "", fence: mark, above: "" };
  if (/^#{1,6} /.test(line)) return { heading: line, table: "", fence, above: "" };
  if (!line.trim()) return { heading, table: "", fence, above: "" };
  return { heading, table: table || (above.includes("|") && isRule(line) ? above + line : ""), fence, above: line };
}

/** Cuts between a table's rows, and repeats its header with the heading above it. */
export class MarkdownCutter implements Cutter {
  header = "";
  #place: MarkdownPlace = { heading: "", table: "", fence: "", above: "" };
  /** How many bars there were in the part of a row that was too long for one part. */
  #bars = 0;

  cut(fitting: string): number {
    const lines = fitting.split(/(?<=\n)/);
    let best = { end: 0, place: this.#place };
    let [end, place] = [0, this.#place];
    for (const [index, line] of lines.entries()) {
      if (!line.endsWith("\n")) break;
      [end, place] = [end + line.length, after(place, line)];
      // A table's header, its rule and its first row stay together.
      const next = lines[index + 1] ?? "|";
      const opensTable = place.table ? isRule(line) : line.includes("|") && /^[\s|:-]+$/.test(next) && next.trim();
      if (!opensTable || place.fence) best = { end, place };
    }
    if (best.end === 0) best = { end, place };
    const whole = best.end > fitting.length / 2 || (best.end > 0 && place.table !== "");
    const cut = whole ? best.end : plainCut(fitting);
    this.#place = whole ? best.place : place;
    const bars = fitting.slice(end, cut).match(/(?<!\\)\|/g)?.length ?? 0;
    this.#bars = (end > 0 ? 0 : this.#bars) + bars;
    const { heading, table } = this.#place;
    // The rest of a row stays in its columns.
    const start = table + "| ".repeat(Math.min(this.#bars, MAX_HEADER_BYTES));
    this.header = table && repeatable(heading ? `${heading}\n${start}` : start, start);
    return cut;
  }
}

const SEPARATORS = [",", ";", "\t", "|"];
const HEADER_WITHIN_ROWS = 20;

interface CsvPlace {
  column: number;
  /** Where in a cell: a quotation mark opens one only at its start, and `closed` follows a mark inside one. */
  at: "start" | "plain" | "quoted" | "closed";
}

const ROW_START: CsvPlace = { column: 0, at: "start" };

/** Where each row ends and how many of its cells are filled, and the place at the text's end. */
function scan(text: string, separator: string, from: CsvPlace): CsvPlace & { rows: { end: number; filled: number }[] } {
  const rows: { end: number; filled: number }[] = [];
  let { column, at } = from;
  let filled = 0;
  for (let index = 0; index < text.length; index += 1) {
    const character = text[index];
    if (at === "quoted") at = character === '"' ? "closed" : at;
    else if (character === separator) {
      column += 1;
      at = "start";
    } else if (character === "\n" || (character === "\r" && (text[index + 1] ?? "\n") !== "\n")) {
      rows.push({ end: index + 1, filled });
      [column, at, filled] = [0, "start", 0];
    } else if (character !== "\r" && character !== "\ufeff") {
      if (at === "start" && !text.startsWith(`""${separator}`, index)) filled += 1;
      at = character === '"' && at !== "plain" ? "quoted" : "plain";
    }
  }
  return { rows, column, at };
}

/** The separator that gives the most rows one width, and the text up to the first row that is mostly filled. */
function csvHead(start: string): { separator: string; header: string } {
  const readings = SEPARATORS.map((separator) => {
    const rows = scan(start, separator, ROW_START).rows.slice(0, HEADER_WITHIN_ROWS);
    const widths = rows.map(({ filled }) => filled).sort((a, b) => a - b);
    return { separator, rows, usual: widths[Math.floor(widths.length / 2)] ?? 0 };
  });
  const headed = readings.map((reading) => {
    const row = reading.rows.findIndex(({ filled }) => filled > reading.usual * 0.7);
    // A separator that is only common inside cells is missing from the header.
    return { ...reading, end: reading.rows[row]?.end ?? 0, score: (reading.usual - 1) / (row + 1 || 1) ** 0.5 };
  });
  const { separator, end } = headed.reduce((best, next) => (next.score > best.score ? next : best));
  return { separator, header: start.slice(0, end) };
}

/** Cuts between rows, never in a quoted cell of a row that fits a part, and repeats the header with any titles above it. */
export class CsvCutter implements Cutter {
  header = "";
  #head: ReturnType<typeof csvHead> | undefined;
  #place = ROW_START;

  cut(fitting: string): number {
    this.#head ??= csvHead(fitting);
    const { separator, header } = this.#head;
    const lastRow = scan(fitting, separator, this.#place).rows.at(-1);
    const cut = lastRow?.end ?? plainCut(fitting);
    this.#place = lastRow ? ROW_START : scan(fitting.slice(0, cut), separator, this.#place);
    // The rest of a row stays in its columns, and in its quotation marks.
    const { column, at } = this.#place;
    const reopened = { start: "", plain: "", quoted: '"', closed: '""' }[at];
    this.header = repeatable(header + separator.repeat(Math.min(column, MAX_HEADER_BYTES)) + reopened);
    return cut;
  }
}
