import type { CheckSettings } from "#api";
import { MAX_TEXT_CHARS, Refusal } from "#core";
import { decode } from "./decode.ts";
import { declaredFormat, type Format } from "./formats.ts";
import { Notices } from "./notices.ts";
import type { Extracted, Upload } from "./reader.ts";
import { type Content, unreadable } from "./readers/content.ts";
import { noticeInvisible } from "./readers/invisible.ts";
import { refuseCompoundFile, requireContainer } from "./readers/signature.ts";
import { holdsRows, inspectTables } from "./tables/inspect.ts";

type Reader = (bytes: Uint8Array, charset: string | null, notices: Notices) => Promise<Content>;

const isBlank = (text: string): boolean => !/[^\s,;\p{Cf}]/u.test(text);

const asText = (text: string): Content => ({ text, tables: [], prose: true });

// Each library is loaded when a file first needs it.
const READERS: Record<Format["name"], Reader> = {
  text: async (bytes, charset) => asText(decode(bytes, charset)),
  CSV: async (bytes, charset) => (await import("./readers/csv.ts")).readCsv(decode(bytes, charset)),
  async JSON(bytes, charset) {
    const text = decode(bytes, charset);
    return isBlank(text) ? asText(text) : (await import("./readers/json.ts")).readJson(text);
  },
  Markdown: async (bytes, charset, notices) =>
    (await import("./readers/markdown.ts")).readMarkdown(decode(bytes, charset), notices),
  HTML: async (bytes, charset, notices) =>
    (await import("./readers/html.ts")).readHtml(decode(bytes, charset), notices),
  DOCX: async (bytes, _charset, notices) => (await import("./readers/docx.ts")).readDocx(bytes, notices),
  XLSX: async (bytes, _charset, notices) => (await import("./readers/xlsx.ts")).readXlsx(bytes, notices),
  PDF: async (bytes, _charset, notices) => (await import("./readers/pdf.ts")).readPdf(bytes, notices),
};

/** All the parsing that a file gets. It may take any time and memory, so only a reader's own process calls it. */
export async function read(
  { bytes, contentType, filename, wantsTables }: Upload,
  settings: CheckSettings,
): Promise<Extracted> {
  refuseCompoundFile(bytes);
  const { name, mediaType, container, converted, charset } = declaredFormat(contentType, filename);
  requireContainer(bytes, container, name);
  const notices = new Notices();
  const content = await READERS[name](bytes, charset, notices).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof Refusal || error.code === "ERR_MODULE_NOT_FOUND") throw error;
    // A parser's message may quote the document.
    throw unreadable(`The file is damaged, or is not valid ${name}. Open it, save a new copy, and upload that.`);
  });
  if (content.text.length > MAX_TEXT_CHARS) {
    throw unreadable(`The file holds more than ${MAX_TEXT_CHARS} characters of text. Split it.`);
  }
  // Postgres stores neither NUL nor half a surrogate pair.
  const text = content.text.replaceAll("\0", "").toWellFormed();
  const blank = isBlank(text);
  if (blank && content.pictures) {
    const advice =
      "It is kept, but a model can read nothing of it. Run OCR on it, or upload the file that it was made from.";
    notices.add("no_text", `The file has no text: it may be a scan. ${advice}`);
  } else if (!blank && !content.prose && !holdsRows(content.tables)) {
    notices.add("no_data", "The file has no data: no values, or a header with no rows. Check the export.");
  }
  noticeInvisible(text, notices);
  const isWhole = !notices.list().some(({ code }) => code === "text_left_out" || code === "pages_without_text");
  return {
    mediaType: charset && container === "text" ? `${mediaType}; charset=${charset}` : mediaType,
    text,
    textType: converted ? "text/markdown" : mediaType,
    empty: blank && !content.pictures,
    notices: notices.list(),
    ...(wantsTables && { tables: content.tables }),
    tableReport: inspectTables(content.tables, settings, isWhole ? undefined : "what could not be read of the file"),
  };
}
