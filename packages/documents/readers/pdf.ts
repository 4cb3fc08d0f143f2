import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { getDocumentProxy } from "unpdf";
import { MAX_PDF_PAGES } from "#core";
import type { Notices } from "../notices.ts";
import { type Content, unreadable } from "./content.ts";
import { escapeLineStart, inlineMarkdown } from "./markdown-text.ts";
import type { Field } from "./pdf-annotations.ts";
import { layOut } from "./pdf-layout.ts";
import { type Pdf, type ReadPage, readPage } from "./pdf-page.ts";

// Node 20 lacks this, and without it pdf.js silently cuts short a page's list of operators, which hides hidden text.
ArrayBuffer.prototype.transferToFixedLength ??= function (this: ArrayBuffer, length = this.byteLength): ArrayBuffer {
  const copy = new Uint8Array(length);
  copy.set(new Uint8Array(this, 0, Math.min(length, this.byteLength)));
  return copy.buffer;
};

// unpdf is pdf.js without its data: the character maps that Japanese, Chinese and Korean fonts name and do not hold.
const DATA = dirname(fileURLToPath(import.meta.resolve("pdfjs-dist/package.json")));

function open(bytes: Uint8Array): Promise<Pdf> {
  // Pictures are never decoded: they hold no text, and they are where the time and the memory would go.
  return getDocumentProxy(new Uint8Array(bytes), {
    maxImageSize: 1,
    verbosity: 0,
    fontExtraProperties: true,
    cMapUrl: `${DATA}/cmaps/`,
    standardFontDataUrl: `${DATA}/standard_fonts/`,
  }).catch((error: Error) => {
    if (error.name !== "PasswordException") throw error;
    throw unreadable("The PDF is locked with a password. Open it, save a copy with no password, and upload that.");
  });
}

async function noticeBesidePages(pdf: Pdf, notices: Notices): Promise<void> {
  for (const { filename } of Object.values<{ filename: string }>((await pdf.getAttachments()) ?? {})) {
    notices.add("text_left_out", "The PDF has an attached file. It is not served.", filename);
  }
  const { IsXFAPresent, IsAcroFormPresent } = (await pdf.getMetadata()).info as Record<string, unknown>;
  if (IsXFAPresent && !IsAcroFormPresent) {
    notices.add(
      "text_left_out",
      "The PDF is an XFA form, whose content is not served. Print it to a PDF, and upload that.",
    );
  }
}

const lettersOf = (text: string): string[] => text.normalize("NFKD").match(/[\p{L}\p{N}]/gu) ?? [];

/** The words of `drawn` that have letters or digits which `served` lacks. */
export function missingFrom(served: string, drawn: string): string {
  const counts = new Map<string, number>();
  for (const letter of lettersOf(served)) counts.set(letter, (counts.get(letter) ?? 0) + 1);
  const isServed = (letter: string): boolean =>
    (counts.set(letter, (counts.get(letter) ?? 0) - 1).get(letter) ?? 0) >= 0;
  const words = drawn.split(/\s+/);
  // Words that were served whole take their letters first, so that the lack falls on the right ones.
  const whole = new Set(served.split(/\s+/));
  return [...words.filter((word) => whole.has(word)), ...words.filter((word) => !whole.has(word))]
    .filter((word) => lettersOf(word).filter((letter) => !isServed(letter)).length > 0)
    .join(" ");
}

const listed = (pages: number[]): string => `${pages.slice(0, 10).join(", ")}${pages.length > 10 ? " and more" : ""}`;

const fieldLine = ({ name, value }: Field): string =>
  `- ${escapeLineStart(inlineMarkdown([{ text: `${name}: ${value}`, struck: false }]))}`;

export async function readPdf(bytes: Uint8Array, notices: Notices): Promise<Content> {
  const pdf = await open(bytes);
  try {
    if (pdf.numPages > MAX_PDF_PAGES) {
      throw unreadable(
        `The PDF has ${pdf.numPages} pages, and the limit is ${MAX_PDF_PAGES}. Upload the part that the pack needs.`,
      );
    }
    const layers = await pdf.getOptionalContentConfig();
    const pages: ReadPage[] = [];
    for (let number = 1; number <= pdf.numPages; number += 1) {
      const page = await pdf.getPage(number);
      pages.push(await readPage(page, layers, notices));
      page.cleanup();
    }
    await noticeBesidePages(pdf, notices);
    const { pages: laidOut, tables } = await layOut(pages);
    const blank: number[] = [];
    const written = pages.map((page, index) => {
      const { markdown = "", elsewhere = "" } = laidOut[index] ?? {};
      const served = `${markdown}\n\n${page.fields.map(fieldLine).join("\n")}`.trim();
      const missing = missingFrom(`${served} ${elsewhere} ${page.repeats}`, page.drawn);
      notices.addWords("text_left_out", `Page ${index + 1} draws text that is not served.`, missing);
      if (!served && !elsewhere) blank.push(index + 1);
      return served;
    });
    if (blank.length > 0 && blank.length < pages.length) {
      notices.add(
        "pages_without_text",
        `Some pages are blank or scanned, and a model reads nothing of them: ${listed(blank)}.`,
      );
    }
    const text = written.filter(Boolean).join("\n\n");
    // Nothing but stand-ins is no text.
    return { text: /[^\s\ufffd#|-]/.test(text) ? text : "", tables, prose: true, pictures: true };
  } finally {
    await pdf.destroy();
  }
}
