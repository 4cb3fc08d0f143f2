import { realpath, stat } from "node:fs/promises";
import { dirname, extname, join, parse } from "node:path";
import { FINDINGS, headingKey, SOURCES, type Structure } from "#api";
import { label, MAX_DOCUMENT_BYTES, MAX_PACK_DOCUMENTS, MAX_SLUG_CHARS, sha256 } from "#core";
import { findFormat } from "#documents";
import { DATE_IN_NAME, dateIn, type FileFacts, factsOfFile } from "./documents-file-facts.ts";
import { entriesOf, type Plan, wordsOf } from "./documents-folder.ts";
import { Failure } from "./failure.ts";
import { readNamedFile } from "./files.ts";

export interface CreateOptions {
  asEvidence?: boolean | undefined;
  reviewDays?: number | undefined;
  /** The library's slugs, which a document of the pack cannot have. */
  reserved: string[];
  /** Whether to leave a place for this document of the pack if no file is for it. */
  stays(slug: string): boolean;
}

interface Found extends FileFacts {
  file: string;
  /** What its document is called. */
  name: string;
}

const [QUARTER_DAYS, YEAR_DAYS] = [92, 366];

/** What tells one copy of a document from another: "03 Risk Register v2 (final)". */
const NOISE = /^\d{1,3}[ ._-]+(?=\D)|\b(v\d+(\.\d+)*|final|copy|Q[1-4] \d{4}|\d{4} Q[1-4])\b|\(\d+\)/gi;

async function* filesUnder(
  folder: string,
  path: string,
  skipped: Plan["skipped"],
  seen: Set<string>,
): AsyncGenerator<string> {
  const place = await realpath(join(folder, path)).catch(() => path);
  if (seen.has(place)) return void skipped.push({ file: path, reason: "repeated: it links to a folder that was read" });
  seen.add(place);
  const entries = await entriesOf(join(folder, path)).catch((error: unknown) => {
    if (path === "" || !(error instanceof Failure)) throw error;
    skipped.push({ file: path, reason: `unreadable: ${error.message}` });
    return [];
  });
  for (const { name, isFolder } of entries) {
    if (isFolder) yield* filesUnder(folder, join(path, name), skipped, seen);
    else yield join(path, name);
  }
}

function tidy(name: string): string {
  const bare = name.replace(DATE_IN_NAME, " ").replace(/[_-]+/g, " ").trim().replace(NOISE, " ");
  return bare
    .replace(/\(\s*\)|\[\s*\]/g, " ")
    .replace(/\s+/g, " ")
    .trim();
}

/** `access/index.md` and `access/v7.docx` are named by their folder. */
function nameOf(file: string): string {
  const { dir, name } = parse(file);
  const own = tidy(name);
  const isPlain = !/\p{L}/u.test(own) || /^(index|readme)$/i.test(own);
  return (isPlain && tidy(parse(dir).base)) || own || name;
}

function slugOf(name: string): string {
  const words = wordsOf(name);
  const slug = words.filter((word) => /^[a-z0-9]+$/.test(word)).join("-");
  if (slug && slug === words.join("-") && slug.length <= MAX_SLUG_CHARS) return slug;
  // What was lost goes into a hash, so that two names never share a slug, and a second run finds the same one.
  return `${slug.slice(0, MAX_SLUG_CHARS - 9).replace(/-$/, "") || "document"}-${sha256(name.normalize()).slice(0, 8)}`;
}

const keyOf = (name: string): string => wordsOf(name).join("");

/** Tells apart the files that share a name: by their folders, then by the dates in their names, then by all of the path. */
function distinguish(files: Found[], skipped: Plan["skipped"]): Found[] {
  const rivalsIn = (list: Found[], one: Found): Found[] => list.filter(({ name }) => keyOf(name) === keyOf(one.name));
  const placed = files.map((one) => {
    const isAlone = rivalsIn(files, one).every(({ file }) => dirname(file) === dirname(one.file));
    if (isAlone) return one;
    const folders = tidy(parse(one.file).dir.replace(/[\\/]/g, " "));
    return { ...one, name: ` ${folders}`.endsWith(` ${one.name}`) ? folders : `${folders} ${one.name}`.trim() };
  });
  return placed.flatMap((one) => {
    const rivals = rivalsIn(placed, one);
    if (rivals.length === 1) return one;
    const dates = rivals.map(({ file }) => (findFormat("", file) ? dateIn(parse(file).name) : undefined));
    if (dates.includes(undefined) || new Set(dates).size < dates.length)
      return { ...one, name: one.file.replace(/[\\/._-]+/g, " ").trim() };
    const newest = rivals[dates.indexOf(dates.toSorted().at(-1))];
    if (newest !== one) skipped.push({ file: one.file, reason: `superseded: ${newest?.file} is newer` });
    return newest === one ? one : [];
  });
}

async function inspect(folder: string, file: string, { asEvidence }: CreateOptions): Promise<Found | string> {
  if (!asEvidence && !findFormat("", file)) return "unknown type: --as-evidence keeps it, without text";
  if ((await stat(join(folder, file)).catch(() => undefined))?.isFile() === false)
    return "unreadable: it is not a file";
  try {
    const bytes = await readNamedFile(join(folder, file), MAX_DOCUMENT_BYTES);
    if (bytes.length === 0) return "empty: it would block the pack";
    return { file, name: nameOf(file), ...(await factsOfFile(file, bytes, new Date().toISOString().slice(0, 10))) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return `unreadable: ${error.message}`;
  }
}

/** Pairs each file under a folder with the document that has its name, or with a new one. */
export async function planCreate(folder: string, structure: Structure, options: CreateOptions): Promise<Plan> {
  const { opening, documents, closing } = structure;
  const plan: Plan = { uploads: [], skipped: [] };
  const files: Found[] = [];
  for await (const file of filesUnder(folder, "", plan.skipped, new Set())) {
    const found = await inspect(folder, file, options);
    if (typeof found === "string") plan.skipped.push({ file, reason: found });
    else files.push(found);
  }
  const named = distinguish(files, plan.skipped);
  const known = new Map([
    ...documents.map(({ slug, title }) => [keyOf(title), slug] as const),
    ...documents.map(({ slug }) => [keyOf(slug), slug] as const),
  ]);
  const heldFor = (name: string): string | undefined => known.get(keyOf(slugOf(name))) ?? known.get(keyOf(name));
  const wanted = new Set(named.map(({ name }) => heldFor(name)));
  let room = MAX_PACK_DOCUMENTS - documents.filter(({ slug }) => wanted.has(slug) || options.stays(slug)).length;
  const titles = new Set(
    ["", FINDINGS, SOURCES, ...opening, ...closing, ...documents.map(({ title }) => title)].map(headingKey),
  );
  for (const { file, name, title: own, date } of named) {
    const held = heldFor(name);
    const slug = held ?? slugOf(name);
    const spoken = name.charAt(0).toUpperCase() + name.slice(1);
    const title = [own, spoken, `${spoken} (document)`, `Document ${slug}`]
      .map((candidate) => label.safeParse(candidate).data)
      .find((candidate) => candidate && !titles.has(headingKey(candidate)));
    const rival = plan.uploads.find((upload) => upload.slug === slug);
    if (rival) plan.skipped.push({ file, reason: `ambiguous: ${rival.file} is for ${slug} too. Rename one` });
    else if (held) plan.uploads.push({ slug, file, date });
    else if (!title || options.reserved.includes(slug))
      plan.skipped.push({ file, reason: `taken: the library or a section has the name ${slug}. Rename it` });
    else if (room <= 0)
      plan.skipped.push({ file, reason: `no room: a pack has up to ${MAX_PACK_DOCUMENTS} documents` });
    else {
      const isRegister = /^\.([ct]sv|xl..)$/i.test(extname(file));
      titles.add(headingKey(title));
      room -= 1;
      const reviewDays = options.reviewDays ?? (isRegister ? QUARTER_DAYS : YEAR_DAYS);
      plan.uploads.push({ slug, file, date, adding: { title, reviewDays } });
    }
  }
  return plan;
}
