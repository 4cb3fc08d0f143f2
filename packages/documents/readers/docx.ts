import mammoth from "mammoth";
import type { Notices } from "../notices.ts";
import { type Content, unreadable } from "./content.ts";
import { noticeHiddenInWord, WORD_TEXT_PARTS } from "./docx-hidden.ts";
import { applyNumbers, markNumbers } from "./docx-numbering.ts";
import { htmlToMarkdown, parseHtml } from "./html.ts";
import { partsMatching, repack, unpack } from "./office.ts";

// mammoth drops these wrappers together with the visible text inside them.
const WRAPPERS = /<\/?w:(?:fldSimple|dir|bdo)\b(?:[^>"]|"[^"]*")*>/g;

export async function readDocx(bytes: Uint8Array, notices: Notices): Promise<Content> {
  const parts = unpack(bytes);
  if (partsMatching(parts, /^word\/document\d*\.xml$/).length === 0) {
    throw unreadable(
      "The file is not a Word document. Give it the extension and type of what it is, or save it as .docx.",
    );
  }
  noticeHiddenInWord(parts, notices);
  for (const [name, xml] of parts) {
    // mammoth knows single strikethrough only.
    const readable = xml.replace(WRAPPERS, "").replaceAll("<w:dstrike/>", "<w:strike/>");
    if (WORD_TEXT_PARTS.test(name)) parts.set(name, markNumbers(readable));
  }
  const { value } = await mammoth.convertToHtml(
    { buffer: repack(parts) },
    {
      styleMap: ["p[style-name='Title'] => h1:fresh"],
      // A map inside the file could tell mammoth to leave out text that Word shows.
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
    },
  );
  const page = parseHtml(value);
  applyNumbers(page);
  return htmlToMarkdown(page);
}
