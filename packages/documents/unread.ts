import { extname } from "node:path";
import type { CheckSettings, Notice } from "#api";
import { findFormat } from "./formats.ts";
import type { Extracted, Upload } from "./reader.ts";
import { emptyReport } from "./tables/report.ts";

export const KEPT_UNREAD = "kept_unread";

const UNKNOWN_TYPE = "application/octet-stream";

/** The types that a file which is not read may keep. None of them is a program. The first extension is the usual one. */
const KEPT_TYPES: Record<string, string[]> = {
  "image/png": [".png"],
  "image/jpeg": [".jpg", ".jpeg"],
  "image/gif": [".gif"],
  "image/webp": [".webp"],
  "image/heic": [".heic"],
  "image/tiff": [".tiff", ".tif"],
  "image/bmp": [".bmp"],
  "video/mp4": [".mp4"],
  "video/quicktime": [".mov"],
  "message/rfc822": [".eml"],
  "application/zip": [".zip"],
  "application/vnd.oasis.opendocument.text": [".odt"],
  "application/vnd.oasis.opendocument.spreadsheet": [".ods"],
  "application/vnd.openxmlformats-officedocument.presentationml.presentation": [".pptx"],
};

export const isUnread = ({ notices }: { notices: Notice[] }): boolean =>
  notices.some(({ code }) => code === KEPT_UNREAD);

/** For a stored version's type. The uploaded name is not used, because it could hold an executable extension. */
export const extensionOf = (mediaType: string): string =>
  KEPT_TYPES[mediaType]?.[0] ?? findFormat(mediaType)?.extensions[0] ?? ".bin";

function keptType({ contentType = "", filename = "" }: Upload): string {
  const format = findFormat(contentType, filename);
  if (format) return format.mediaType;
  const [declared, extension] = [contentType.split(";")[0]?.trim().toLowerCase(), extname(filename).toLowerCase()];
  const types = Object.keys(KEPT_TYPES);
  const named = types.find((type) => KEPT_TYPES[type]?.includes(extension));
  return named ?? types.find((type) => type === declared) ?? UNKNOWN_TYPE;
}

/** A file that is evidence as it is, such as a screenshot. */
export function keptUnread(upload: Upload, settings: CheckSettings): Extracted {
  const message = "The file is kept as evidence, and was not read. It has no text to search, check or quote.";
  return {
    mediaType: keptType(upload),
    text: "",
    textType: "text/plain",
    empty: upload.bytes.length === 0,
    notices: [{ code: KEPT_UNREAD, message }],
    tableReport: emptyReport(settings),
  };
}
