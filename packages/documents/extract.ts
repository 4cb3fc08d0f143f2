import { Refusal } from "#core";
import { decode } from "./decode.ts";
import { declaredFormat } from "./formats.ts";
import type { Notice } from "./notices.ts";
import { emptyReport, type TableReport } from "./tables/report.ts";

export interface Upload {
  bytes: Uint8Array;
  contentType: string | undefined;
  filename: string | undefined;
}

export interface Extracted {
  mediaType: string;
  /** What hosts read, and its type. */
  text: string;
  textType: string;
  /** Nothing but white space and separators. */
  empty: boolean;
  notices: Notice[];
  tableReport: TableReport;
}

function checkJsonSyntax(text: string): void {
  try {
    JSON.parse(text);
  } catch (error) {
    // The parser's message may quote the document, so only its position is passed on.
    const position = /position (\d+)/.exec(String(error))?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new Refusal("unreadable_document", `The file is not valid JSON${where}. Fix it, or send it as text/plain.`);
  }
}

export async function extract({ bytes, contentType, filename }: Upload): Promise<Extracted> {
  const { mediaType, charset } = declaredFormat(contentType, filename);
  const text = decode(bytes, charset);
  const empty = !/[^\s,;\p{Cf}]/u.test(text);
  if (mediaType === "application/json" && !empty) checkJsonSyntax(text);
  return {
    mediaType: charset ? `${mediaType}; charset=${charset}` : mediaType,
    text,
    textType: mediaType,
    empty,
    notices: [],
    tableReport: emptyReport({}),
  };
}
