import type { Content, Node, TDocumentDefinitions } from "pdfmake/interfaces";
import { unquote } from "#core";
import type { Receipt } from "#ledger";
import { type Footnotes, footnotesOf } from "./footnotes.ts";
import { typeset } from "./markdown.ts";
import type { PrintableText } from "./printable-text.ts";
import { inTheirScripts } from "./scripts.ts";
import { BLOCK_PADDING, CELL_PADDING, COLOUR, MODEL_BLOCK, PAGE_MARGIN, RULED, STYLES, TEXT_WIDTH } from "./theme.ts";

export interface FiledPack {
  receipt: Receipt;
  pack: string;
  approvers: { name: string; email: string; decidedAt: number }[];
  amendedBy?: string | null;
}

export type PrintedPack =
  FiledPack | { pack: string; draft: { id: string; period: string; digest: string; createdAt: string } };

/** A shorter record is read at a glance, and gets no contents page. */
const MIN_SECTIONS_FOR_CONTENTS = 4;
const LABEL_WIDTH = 80;
const MAX_FINELY_SET_CHARS = 30_000;

const isStrandedHeading = ({ headlineLevel, startPosition }: Node): boolean =>
  headlineLevel === 1 && startPosition.verticalRatio > 0.88;

const moment = (time: string | number): string => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

function modelBlock(quoted: string, printable: PrintableText, footnotes: Footnotes): Content {
  // The line that says who wrote it becomes the block's label, which repeats on every page.
  const { authorship, source } = unquote(quoted);
  const width = TEXT_WIDTH - 2 * BLOCK_PADDING - 2;
  const label = {
    text: printable.of(`${authorship}, not checked by Countersign`.toUpperCase()),
    fontSize: 7,
    bold: true,
    color: COLOUR.model,
  };
  const body = [[label], [{ stack: typeset(source, { printable, width, modelWritten: true, footnotes }) }]];
  return { table: { body, widths: [width], headerRows: 1 }, layout: MODEL_BLOCK, margin: [0, 2, 0, 8] };
}

/** Splits the pack by author before parsing (a model's lines begin with ">"), so no Markdown can leave its block. */
function passages(pack: string, printable: PrintableText): Content[] {
  const footnotes = footnotesOf(pack);
  return pack
    .split(/((?<=^|\n)(?:>[^\n]*\n?)+)/)
    .flatMap((text, index) =>
      index % 2 === 1
        ? modelBlock(text, printable, footnotes)
        : typeset(text, { printable, width: TEXT_WIDTH, modelWritten: false, footnotes }),
    );
}

function standingOf(printed: PrintedPack): Record<string, string> {
  if ("draft" in printed) {
    const { id, createdAt, digest } = printed.draft;
    return {
      Standing: "A draft. This copy shows no approval.",
      Assembled: moment(createdAt),
      Draft: id,
      "SHA-256": digest,
    };
  }
  const { receipt, approvers, amendedBy } = printed;
  const people = approvers.map(({ name, email, decidedAt }) => `${name} (${email}), ${moment(decidedAt)}`);
  return {
    ...(amendedBy && { Amended: `Filing ${amendedBy} has taken this one's place.` }),
    Filed: `${moment(receipt.filedAt)}, revision ${receipt.revision}`,
    "Approved by": people.join("\n"),
    "Dual control": receipt.dualControl ? "On" : "Off",
    Filing: receipt.filing,
    "SHA-256": receipt.digest,
  };
}

function factsTable(facts: Record<string, string>, printable: PrintableText): Content {
  const body = Object.entries(facts).map(([label, value]) => [
    { text: label, color: COLOUR.soft },
    printable.of(value),
  ]);
  const widths = [LABEL_WIDTH, TEXT_WIDTH - LABEL_WIDTH - 4 * CELL_PADDING];
  return { table: { body, widths }, layout: RULED, style: "table" };
}

function provenance({ spelled }: PrintableText, isDraft: boolean): Content {
  const spelling =
    ` ${spelled} ${spelled === 1 ? "character that is invisible or that the fonts lack is" : "characters that are invisible or that the fonts lack are"}` +
    " shown by code point, as [U+XXXX]. pack.md has the text as it was written.";
  const text = `This is a rendering of pack.md, which holds the bytes that ${isDraft ? "a reviewer would approve" : "were approved"}.${spelled > 0 ? spelling : ""}`;
  return { text, style: "small", marginBottom: 12 };
}

function contentsPage(pack: string): Content[] {
  if ((pack.match(/^## /gm)?.length ?? 0) < MIN_SECTIONS_FOR_CONTENTS) return [];
  return [{ toc: { title: { text: "Contents", style: "h2" }, textMargin: [0, 3, 0, 0] }, pageBreak: "after" }];
}

export function layOut(printed: PrintedPack, printable: PrintableText): TDocumentDefinitions {
  const isDraft = "draft" in printed;
  const { period, digest } = isDraft ? printed.draft : printed.receipt;
  const [title = "", ...rest] = passages(printed.pack, printable);
  // A margin under the last block could run over onto a page of its own.
  Object.assign(rest.at(-1) ?? {}, { margin: [0, 2, 0, 0] });
  const facts = factsTable(standingOf(printed), printable);
  const content = [title, facts, provenance(printable, isDraft), ...contentsPage(printed.pack), ...rest];
  return {
    info: {
      title: /^# (.*)/.exec(printed.pack)?.[1]?.replace(/\\(.)/g, "$1"),
      creator: "Countersign",
      creationDate: new Date(isDraft ? printed.draft.createdAt : printed.receipt.filedAt),
    },
    pageSize: "A4",
    pageMargins: [PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN + 8],
    defaultStyle: { fontSize: 10, lineHeight: 1.2, color: COLOUR.ink },
    styles: STYLES,
    content: inTheirScripts(content, { width: TEXT_WIDTH, fontSize: 10 }),
    // Each forced page break lays the whole document out again, so only short packs avoid stranded headings.
    ...(printed.pack.length <= MAX_FINELY_SET_CHARS && { pageBreakBefore: isStrandedHeading }),
    footer: (page, pages) => ({
      columns: [
        `${isDraft ? "DRAFT   " : ""}${period}   SHA-256 ${digest}`,
        { text: `Page ${page} of ${pages}`, alignment: "right", width: 80 },
      ],
      style: "small",
      margin: [PAGE_MARGIN, 24, PAGE_MARGIN, 0],
    }),
  };
}
