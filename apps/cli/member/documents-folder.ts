import { readdir, stat } from "node:fs/promises";
import { join, parse } from "node:path";
import type { UploadOptions } from "./documents.ts";
import type { FileFacts } from "./documents-file-facts.ts";
import { refuse } from "./files.ts";

export interface Named {
  slug: string;
  title: string;
}

/** Paths are relative to the folder. */
export interface Plan {
  uploads: { slug: string; file: string; date?: FileFacts["date"]; adding?: UploadOptions["adding"] }[];
  skipped: { file: string; reason: string }[];
}

/** Dot files, Office's lock files and the files that Windows leaves in a folder. */
const CLUTTER = /^(\.|~\$|thumbs\.db$|desktop\.ini$|__MACOSX$)|\.tmp$/i;

export const wordsOf = (name: string): string[] =>
  name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\p{N})/gu, " ")
    .toLowerCase()
    .replaceAll("&", " and ")
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** The documents that a file name matches exactly or else by whole words, as "03 Risk Register (final)" does. */
function documentsNamed(name: string, documents: Named[]): Named[] {
  const words = wordsOf(name);
  const runs = words.flatMap((_, start) => words.map((_word, end) => words.slice(start, end + 1).join("")));
  const among = (keys: string[]): Named[] =>
    documents.filter(({ slug, title }) => [slug, title].some((each) => keys.includes(wordsOf(each).join(""))));
  const exact = among([words.join("")]);
  return exact.length > 0 ? exact : among(runs);
}

export async function entriesOf(folder: string): Promise<{ name: string; isFolder: boolean }[]> {
  const names = (await readdir(folder).catch(refuse("read", folder))).filter((name) => !CLUTTER.test(name)).sort();
  // A broken link counts as a file, and fails when it is read.
  const isFolder = (name: string): Promise<boolean> =>
    stat(join(folder, name)).then(
      (found) => found.isDirectory(),
      () => false,
    );
  return Promise.all(names.map(async (name) => ({ name, isFolder: await isFolder(name) })));
}

/** Pairs files with documents. Where two pairings are possible it makes neither. */
export async function planPush(folder: string, documents: Named[]): Promise<Plan> {
  const candidates: Plan["uploads"] = [];
  const skipped: Plan["skipped"] = [];
  for (const { name, isFolder } of await entriesOf(folder)) {
    const slugs = documentsNamed(isFolder ? name : parse(name).name, documents).map(({ slug }) => slug);
    const [slug] = slugs;
    if (!slug) skipped.push({ file: name, reason: "unmatched: it is not named for a document of the pack" });
    else if (slugs.length > 1) skipped.push({ file: name, reason: `ambiguous: it names ${slugs.join(" and ")}` });
    else if (!isFolder) candidates.push({ slug, file: name });
    else {
      const inside = await entriesOf(join(folder, name));
      if (inside.length === 0) skipped.push({ file: name, reason: "unmatched: the folder is empty" });
      for (const entry of inside) {
        const file = join(name, entry.name);
        if (entry.isFolder) skipped.push({ file, reason: "unmatched: folders this deep are not read" });
        else candidates.push({ slug, file });
      }
    }
  }
  const uploads = candidates.filter(({ slug, file }) => {
    const rivals = candidates.filter((other) => other.slug === slug).length;
    if (rivals === 1) return true;
    skipped.push({
      file,
      reason: `ambiguous: ${rivals} files are for ${slug}. Keep one, or use: documents put ${slug} FILE`,
    });
    return false;
  });
  return { uploads, skipped };
}
