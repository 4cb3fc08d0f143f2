import type { Content, Node, TDocumentDefinitions } from "pdfmake/interfaces";
import type { Receipt } from "#ledger";
import { typeset } from "./markdown.ts";
import type { PrintableText } from "./printable-text.ts";
import { BLOCK_PADDING, CELL_PADDING, COLOUR, MODEL_BLOCK, PAGE_MARGIN, RULED, STYLES, TEXT_WIDTH } from "./theme.ts";

export interface FiledPack {
  receipt: Receipt;
  pack: string;
  approvers: { name: string; email: string; decidedAt: number }[];
}

/** The mark as filed packs spell it. It is replaced by the block's label, which repeats on every page. */
const MODEL_MARK = /^\*\*Model-written text\*\*, not checked by Countersign:\n*/;
const LABEL_WIDTH = 80;
const MAX_FINELY_SET_CHARS = 30_000;

const isStrandedHeading = ({ headlineLevel, startPosition }: Node): boolean =>
  headlineLevel === 1 && startPosition.verticalRatio > 0.88;

const moment = (time: string | number): string => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

function modelBlock(quoted: string, printable: PrintableText): Content {
  const source = quoted.replace(/(^|\n)> ?/g, "$1").replace(MODEL_MARK, "");
  const width = TEXT_WIDTH - 2 * BLOCK_PADDING - 2;
  const label = {
    text: "MODEL-WRITTEN TEXT, NOT CHECKED BY COUNTERSIGN",
    fontSize: 7,
    bold: true,
    color: COLOUR.model,
  };
  const body = [[label], [{ stack: typeset(source, { printable, width, modelWritten: true }) }]];
  return { table: { body, widths: [width], headerRows: 1 }, layout: MODEL_BLOCK, margin: [0, 2, 0, 8] };
}

/** Splits the pack by author before parsing (a model's lines begin with ">"), so no Markdown can leave its block. */
function passages(pack: string, printable: PrintableText): Content[] {
  return pack
    .split(/((?<=^|\n)(?:>[^\n]*\n?)+)/)
    .flatMap((text, index) =>
      index % 2 === 1
        ? modelBlock(text, printable)
        : typeset(text, { printable, width: TEXT_WIDTH, modelWritten: false }),
    );
}

function filingFacts({ receipt, approvers }: FiledPack, printable: PrintableText): Content {
  const people = approvers.map(({ name, email, decidedAt }) => `${name} (${email}), ${moment(decidedAt)}`);
  const facts = {
    Filed: `${moment(receipt.filedAt)}, revision ${receipt.revision}`,
    "Approved by": people.join("\n"),
    "Dual control": receipt.dualControl ? "On" : "Off",
    Filing: receipt.filing,
    "Pack's SHA-256": receipt.digest,
  };
  const body = Object.entries(facts).map(([label, value]) => [
    { text: label, color: COLOUR.soft },
    printable.of(value),
  ]);
  const widths = [LABEL_WIDTH, TEXT_WIDTH - LABEL_WIDTH - 4 * CELL_PADDING];
  return { table: { body, widths }, layout: RULED, style: "table" };
}

function provenance({ spelled }: PrintableText): Content {
  const spelling =
    ` ${spelled} ${spelled === 1 ? "character that is invisible or that this font lacks is" : "characters that are invisible or that this font lacks are"}` +
    " shown by code point, as [U+XXXX]. pack.md has the text as it was written.";
  const text = `This is a rendering of pack.md, which holds the bytes that were approved.${spelled > 0 ? spelling : ""}`;
  return { text, style: "small", marginBottom: 12 };
}

export function layOut(filed: FiledPack, printable: PrintableText): TDocumentDefinitions {
  const { period, organisation, digest, filedAt } = filed.receipt;
  const [title = "", ...rest] = passages(filed.pack, printable);
  const facts = filingFacts(filed, printable);
  return {
    info: {
      title: `Compliance pack ${period}: ${organisation}`,
      creator: "Countersign",
      creationDate: new Date(filedAt),
    },
    pageSize: "A4",
    pageMargins: [PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN + 8],
    defaultStyle: { fontSize: 10, lineHeight: 1.2, color: COLOUR.ink },
    styles: STYLES,
    content: [title, facts, provenance(printable), ...rest],
    // Each forced page break lays the whole document out again, so only short packs avoid stranded headings.
    ...(filed.pack.length <= MAX_FINELY_SET_CHARS && { pageBreakBefore: isStrandedHeading }),
    footer: (page, pages) => ({
      columns: [`${period}   SHA-256 ${digest}`, { text: `Page ${page} of ${pages}`, alignment: "right", width: 80 }],
      style: "small",
      margin: [PAGE_MARGIN, 24, PAGE_MARGIN, 0],
    }),
  };
}
