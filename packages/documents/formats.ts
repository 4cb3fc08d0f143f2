import { extname } from "node:path";
import { MIMEType } from "node:util";
import { oneLine, Refusal } from "#core";
import type { Container } from "./readers/signature.ts";

export interface Format {
  name: "Markdown" | "text" | "CSV" | "JSON" | "HTML" | "DOCX" | "XLSX" | "PDF";
  mediaType: string;
  aliases?: string[];
  extensions: string[];
  container: Container;
  /** Served as Markdown, and not as it is. */
  converted?: true;
}

const OFFICE = "application/vnd.openxmlformats-officedocument";

function workbook(mediaType: string, extension: string): Format {
  return { name: "XLSX", mediaType, extensions: [extension], container: "zip", converted: true };
}

const FORMATS: Format[] = [
  {
    name: "Markdown",
    mediaType: "text/markdown",
    aliases: ["text/x-markdown"],
    extensions: [".md", ".markdown"],
    container: "text",
  },
  { name: "text", mediaType: "text/plain", extensions: [".txt", ".text", ".log"], container: "text" },
  {
    name: "CSV",
    mediaType: "text/csv",
    aliases: ["application/csv", "text/x-csv", "text/comma-separated-values", "text/tab-separated-values"],
    extensions: [".csv", ".tsv"],
    container: "text",
  },
  { name: "JSON", mediaType: "application/json", aliases: ["text/json"], extensions: [".json"], container: "text" },
  {
    name: "HTML",
    mediaType: "text/html",
    aliases: ["application/xhtml+xml"],
    extensions: [".html", ".htm", ".xhtml"],
    container: "text",
    converted: true,
  },
  {
    name: "DOCX",
    mediaType: `${OFFICE}.wordprocessingml.document`,
    extensions: [".docx"],
    container: "zip",
    converted: true,
  },
  workbook(`${OFFICE}.spreadsheetml.sheet`, ".xlsx"),
  // Each keeps its own type, because Excel does not open a file under another's extension.
  workbook("application/vnd.ms-excel.sheet.macroenabled.12", ".xlsm"),
  workbook(`${OFFICE}.spreadsheetml.template`, ".xltx"),
  workbook("application/vnd.ms-excel.template.macroenabled.12", ".xltm"),
  { name: "PDF", mediaType: "application/pdf", extensions: [".pdf"], container: "pdf", converted: true },
];

// The types that browsers and curl send when they do not know. Windows also labels every CSV file as Excel.
const VAGUE = [
  "application/octet-stream",
  "application/x-www-form-urlencoded",
  "application/vnd.ms-excel",
  "application/msword",
  "application/zip",
];

const LISTED = FORMATS.filter(({ name }, index) => name !== FORMATS[index - 1]?.name);

const CHOOSE_ANOTHER = `This kind of file cannot be read. Choose one of these: ${LISTED.map(({ name, extensions }) => `${name} (${extensions[0]})`).join(", ")}. Or keep it as evidence, with no text.`;

function parseType(contentType: string): MIMEType {
  try {
    return new MIMEType(contentType);
  } catch {
    throw new Refusal("invalid_input", "Content-Type: not a media type.", { forPeople: CHOOSE_ANOTHER });
  }
}

/** The format that an upload declares: by its type or, when that says nothing, by its file name. */
export function findFormat(contentType: string | undefined, filename = ""): Format | undefined {
  const { essence } = parseType(contentType || "application/octet-stream");
  return VAGUE.includes(essence)
    ? FORMATS.find(({ extensions }) => extensions.includes(extname(filename).toLowerCase()))
    : FORMATS.find(({ mediaType, aliases }) => mediaType === essence || aliases?.includes(essence));
}

export function declaredFormat(contentType: string | undefined, filename = ""): Format & { charset: string | null } {
  const { essence, params } = parseType(contentType || "application/octet-stream");
  const format = findFormat(contentType, filename);
  if (!format) {
    const known = LISTED.map(({ name, mediaType }) => `${name} (${mediaType})`).join(", ");
    throw new Refusal(
      "unreadable_document",
      `Cannot read a document of type ${oneLine(essence)}. Send one of these with its Content-Type or a ?filename=: ${known}. To keep it as evidence with no text, add ?asEvidence=true.`,
      { forPeople: CHOOSE_ANOTHER },
    );
  }
  return { ...format, charset: params.get("charset") };
}
