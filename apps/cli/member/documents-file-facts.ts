import { basename, extname } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { parse } from "yaml";
import { z } from "zod";

/** What a file says of itself. Its modification time is not among this: a checkout or a copy sets that. */
export interface FileFacts {
  title?: string | undefined;
  date?: { asOf: string; from: "front matter" | "name" | "properties" };
}

/** In order of preference, without case and punctuation. */
const DATE_KEYS = [
  ...["asof", "lastreviewed", "lastreview", "lastreviewdate", "reviewed", "lastupdated", "updated", "lastmod"],
  ...["lastmodified", "modified", "effectivedate", "effective", "approved", "date"],
];

/** Year first only, since 01-02-2026 has two readings. */
export const DATE_IN_NAME = /(?<!\d)((?:19|20)\d\d)([-_. ]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)/;

const MAX_PROPERTIES_BYTES = 2 ** 20;

export function dateIn(text: string): string | undefined {
  const [, year, , month, day] = DATE_IN_NAME.exec(text) ?? [];
  return z.iso.date().safeParse(`${year}-${month}-${day}`).data;
}

/** Also "March 3, 2026" and "3 March 2026". */
function writtenDate(text: string): string | undefined {
  if (!/^(\d\d? [a-z]{3,9}|[a-z]{3,9} \d\d?),? \d{4}$/i.test(text)) return dateIn(text.replaceAll("/", "-"));
  const date = new Date(`${text} UTC`);
  return date.getUTCDate() === Number(/\d+/.exec(text)?.[0]) ? date.toISOString().slice(0, 10) : undefined;
}

function frontMatter(bytes: Buffer): Map<string, string> {
  const [, block] =
    /^\uFEFF?---\r?\n(.*?)\r?\n---\s*$/ms.exec(bytes.toString("utf8", 0, 2 ** 16).replace(/^(?!\uFEFF?---).*/s, "")) ??
    [];
  try {
    const entries = Object.entries(parse(block ?? "", { schema: "failsafe", logLevel: "error" }) ?? {});
    return new Map(
      entries.flatMap(([key, value]) =>
        typeof value === "string" ? [[key.toLowerCase().replace(/[^a-z]/g, ""), value.trim()]] : [],
      ),
    );
  } catch {
    return new Map();
  }
}

/** Only a heading of plain words: one with markup or a template's placeholder makes a poor title. */
function openingHeading(file: string, bytes: Buffer): string | undefined {
  if (!/^\.(md|markdown)$/i.test(extname(file))) return undefined;
  return /^\s*# +([^\r\n{}<>[\]*`#\uFFFD]+)\r?\n/.exec(bytes.toString("utf8", 0, 1024))?.[1]?.trim();
}

async function savedOn(bytes: Buffer): Promise<string | undefined> {
  if (bytes.toString("latin1", 0, 2) === "PK") {
    const [core] = Object.values(
      unzipSync(bytes, {
        filter: ({ name, originalSize }) => name === "docProps/core.xml" && originalSize < MAX_PROPERTIES_BYTES,
      }),
    );
    return core && dateIn(/<dcterms:modified[^>]*>([^<]*)/.exec(strFromU8(core))?.[1] ?? "");
  }
  if (bytes.toString("latin1", 0, 5) !== "%PDF-") return undefined;
  const { getDocumentProxy } = await import("unpdf");
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const { info } = await pdf.getMetadata().finally(() => pdf.loadingTask.destroy());
  const { ModDate, CreationDate } = info as Record<string, string | undefined>;
  return dateIn(/\d{8}/.exec(ModDate ?? CreationDate ?? "")?.[0] ?? "");
}

/** A date after `today` is a deadline or a mistake, and is passed over. */
export async function factsOfFile(file: string, bytes: Buffer, today: string): Promise<FileFacts> {
  const fields = /^\.(md|markdown|txt|html?)$/i.test(extname(file)) ? frontMatter(bytes) : new Map<string, string>();
  const title = fields.get("title") || openingHeading(file, bytes);
  const isPast = (date: string | undefined): date is string => date !== undefined && date <= today;
  const stated = DATE_KEYS.map((key) => writtenDate(fields.get(key) ?? "")).find(isPast);
  if (stated) return { title, date: { asOf: stated, from: "front matter" } };
  const named = dateIn(basename(file));
  if (isPast(named)) return { title, date: { asOf: named, from: "name" } };
  // The server says what is wrong with a damaged file.
  const saved = await savedOn(bytes).catch(() => undefined);
  return isPast(saved) ? { title, date: { asOf: saved, from: "properties" } } : { title };
}
