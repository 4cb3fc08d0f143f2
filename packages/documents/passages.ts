import { MAX_PASSAGE_CHARS, type PartedText } from "#core";

/** A paragraph, a list item or a table's row, exactly as the text has it. */
export interface Passage {
  /** The nearest heading above it, or empty. */
  heading: string;
  /** Where it begins, counted from 1. */
  line: number;
  text: string;
  block: number;
}

const HEADING = /^ {0,3}#{1,6}[ \t]+(.*)/;
const UNDERLINE = /^ {0,3}(={3,}|-{3,})\s*$/;
const CODE_FENCE = /^\s*(?:[-*+] +)?(`{3,}[^`]*$|~~~)/;
/** How plain text and PDFs write one: "4.2 Access reviews". */
const NUMBERED_HEADING = /^\d{1,2}(\.\d{1,2})*\.? +\p{Lu}[^.:;,|]{2,60}$/u;
const STANDS_ALONE = /^\s*(\||[-*+] |\d+[.)] )/;

/** Cuts a long line after a sentence, or else at a space. */
function* piecesOf(line: string): Generator<string> {
  let rest = line;
  while (rest.length > MAX_PASSAGE_CHARS) {
    const start = rest.slice(0, MAX_PASSAGE_CHARS).replace(/[\ud800-\udbff]$/, "");
    const end =
      [". ", " "].map((mark) => start.lastIndexOf(mark) + mark.length).find((at) => at > start.length / 3) ??
      start.length;
    yield rest.slice(0, end);
    rest = rest.slice(end);
  }
  yield rest;
}

const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

/** The passages of some blocks. The blocks before them are read for their lines and headings. */
export async function passagesIn(text: PartedText, mediaType: string, blocks: number[]): Promise<Passage[]> {
  const isMarkdown = mediaType.startsWith("text/markdown");
  const isCsv = /^text\/(csv|tab)/.test(mediaType);
  const passages: Passage[] = [];
  let [heading, line, inCode] = ["", 1, false];
  for (let block = 1; block <= Math.max(...blocks); block++) {
    const lines = text.block(block).split("\n");
    const isWanted = blocks.includes(block);
    let open: Passage | undefined;
    for (const [index, content] of lines.entries()) {
      if (index > 0) line += 1;
      if (isMarkdown && CODE_FENCE.test(content)) inCode = !inCode;
      const isSetOff = isMarkdown
        ? !STANDS_ALONE.test(content) && UNDERLINE.test(lines[index + 1] ?? "")
        : NUMBERED_HEADING.test(content.trim());
      const title = isCsv || inCode ? undefined : (HEADING.exec(content)?.[1] ?? (isSetOff ? content : undefined));
      if (title?.trim())
        heading = title
          .slice(0, 200)
          .toWellFormed()
          .replace(/ #+\s*$/, "")
          .trim();
      if (!isWanted) continue;
      if (isCsv || title || STANDS_ALONE.test(content)) open = undefined;
      if (!/[\p{L}\p{N}]/u.test(content)) open = undefined;
      else if (open && open.text.length + content.length < MAX_PASSAGE_CHARS) open.text += `\n${content}`;
      else {
        for (const piece of piecesOf(content)) passages.push({ heading, line, text: piece, block });
        open = title ? undefined : passages.at(-1);
      }
    }
    if (block % 10 === 0) await nextTurn();
  }
  return passages;
}
