import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { getDocumentProxy } from "unpdf";
import { Util } from "unpdf/pdfjs";
import { MAX_PDF_PAGES } from "#core";
import type { Notices } from "../notices.ts";
import { type Content, unreadable } from "./content.ts";
import { TINY_POINTS } from "./legibility.ts";
import { unseenText } from "./pdf-hidden.ts";
import { type Fragment, pagesToMarkdown } from "./pdf-layout.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf["getPage"]>>;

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
    cMapUrl: `${DATA}/cmaps/`,
    standardFontDataUrl: `${DATA}/standard_fonts/`,
  }).catch((error: Error) => {
    if (error.name !== "PasswordException") throw error;
    throw unreadable("The PDF is locked with a password. Open it, save a copy with no password, and upload that.");
  });
}

async function fragmentsOf(page: Page): Promise<Fragment[]> {
  const { transform } = page.getViewport({ scale: 1 });
  return (await page.getTextContent()).items.flatMap((item) => {
    if (!("str" in item) || !item.str.trim()) return [];
    const [, , skew = 0, height = 0, left = 0, y = 0] = Util.transform(transform, item.transform);
    return { text: item.str.trim(), left, right: left + item.width, y, size: Math.hypot(skew, height) };
  });
}

/** Adds notices for the page's comments, and gives its filled-in form fields, which are not part of its text. */
async function readAnnotations(page: Page, notices: Notices): Promise<string[]> {
  return (await page.getAnnotations()).flatMap(({ subtype, contentsObj, fieldName, fieldValue, hidden }) => {
    if (!["Link", "Popup", "Widget"].includes(subtype)) {
      notices.addWords("comment", `Page ${page.pageNumber} has a comment. It is not served.`, contentsObj?.str ?? "");
    }
    return subtype === "Widget" && !hidden && fieldValue?.length ? `- ${fieldName}: ${fieldValue}` : [];
  });
}

async function noticeHidden(page: Page, fragments: Fragment[], notices: Notices): Promise<void> {
  const tiny = fragments.filter(({ size }) => size <= TINY_POINTS).map(({ text }) => text);
  const where = `Page ${page.pageNumber} has text that`;
  notices.addWords("hidden_text", `${where} is too small to read. A model reads it.`, tiny.join(" "));
  notices.addWords(
    "hidden_text",
    `${where} is not painted or has its background's colour, unless it lies on a picture. A model reads it.`,
    unseenText(await page.getOperatorList({ annotationMode: 0 })),
  );
}

export async function readPdf(bytes: Uint8Array, notices: Notices): Promise<Content> {
  const pdf = await open(bytes);
  try {
    if (pdf.numPages > MAX_PDF_PAGES) {
      throw unreadable(
        `The PDF has ${pdf.numPages} pages, and the limit is ${MAX_PDF_PAGES}. Upload the part that the pack needs.`,
      );
    }
    const pages: Fragment[][] = [];
    const fields: string[] = [];
    for (let number = 1; number <= pdf.numPages; number += 1) {
      const page = await pdf.getPage(number);
      const fragments = await fragmentsOf(page);
      if (fragments.length > 0) await noticeHidden(page, fragments, notices);
      pages.push(fragments);
      fields.push((await readAnnotations(page, notices)).join("\n"));
      page.cleanup();
    }
    const written = pagesToMarkdown(pages).map((markdown, index) => `${markdown}\n\n${fields[index]}`.trim());
    const blank = written.flatMap((markdown, index) => (markdown ? [] : index + 1));
    if (blank.length > 0 && blank.length < written.length) {
      const some = `${blank.slice(0, 10).join(", ")}${blank.length > 10 ? " and more" : ""}`;
      notices.add("pages_without_text", `Some pages are blank or scanned, and a model reads nothing of them: ${some}.`);
    }
    return { text: written.filter(Boolean).join("\n\n"), tables: [], prose: true, pictures: true };
  } finally {
    await pdf.destroy();
  }
}
