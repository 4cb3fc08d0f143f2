import { MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES, MAX_BUNDLE_RECORD_BYTES, sha256OfChunks } from "#core";
import { Flaw } from "./flaws.ts";
import { type BundleFile, collect, textOf } from "./zip.ts";

const PLAIN_PATH = /^\w[\w.-]*(\/\w[\w.-]*)*\/?$/;

/** A name that a person may have chosen, and that leads out of no folder. */
const ANY_NAME = String.raw`(?![. ]+/)[^/\\:\p{Cc}]+`;
const TOP_FOLDER = new RegExp(`^${ANY_NAME}/`, "u");
const FROM_MACOS = new RegExp(String.raw`^(__MACOSX/(${ANY_NAME}/)*(\._${ANY_NAME})?|(${ANY_NAME}/)*\.DS_Store)$`, "u");

const isFile = ({ path, size }: BundleFile): boolean => !path.endsWith("/") || size > 0;

async function withinLimits(listed: AsyncIterable<BundleFile>): Promise<BundleFile[]> {
  const all: BundleFile[] = [];
  let total = 0;
  for await (const file of listed) {
    all.push(file);
    total += file.size;
    if (all.length > MAX_BUNDLE_FILES) throw new Flaw(null, `It has more than ${MAX_BUNDLE_FILES} files.`);
    if (total > MAX_BUNDLE_BYTES) throw new Flaw(null, `It unpacks to more than ${MAX_BUNDLE_BYTES / 2 ** 30} GiB.`);
  }
  return all;
}

/** No signature covers such a file, so it may hold nothing that a zip tool could take for another file. */
async function isFromMacOs({ path, size, read }: BundleFile): Promise<boolean> {
  if (!FROM_MACOS.test(path) || size > MAX_BUNDLE_RECORD_BYTES) return false;
  return path.endsWith("/") ? size === 0 : !textOf(await collect(read())).includes("PK\x03\x04");
}

/** Safari unpacks a download, and a desktop zips the folder itself. */
function withoutTopFolder(files: BundleFile[]): BundleFile[] {
  const [top] = files[0]?.path.match(TOP_FOLDER) ?? [];
  if (!top || !files.every(({ path }) => path.startsWith(top))) return files;
  return files
    .filter((file) => file.path !== top || isFile(file))
    .map((file) => ({ ...file, path: file.path.slice(top.length) }));
}

/** The files of a zip or a folder, less those that macOS adds. Throws if they could not all be unpacked safely. */
export async function listBundle(
  listed: AsyncIterable<BundleFile>,
): Promise<{ files: Map<string, BundleFile>; skipped: number }> {
  const own: BundleFile[] = [];
  let skipped = 0;
  for (const file of await withinLimits(listed)) {
    if (!(await isFromMacOs(file))) own.push(file);
    else if (isFile(file)) skipped += 1;
  }
  const files = new Map<string, BundleFile>();
  const names = new Set<string>();
  for (const file of withoutTopFolder(own)) {
    const { path } = file;
    if (!PLAIN_PATH.test(path)) throw new Flaw(path, "Its name is unsafe, or is none that a bundle uses.");
    // As a file system that ignores case would see it.
    const name = path.toLowerCase().replace(/\/$/, "");
    if (names.has(name)) throw new Flaw(path, "It is in the bundle twice.");
    names.add(name);
    if (isFile(file)) files.set(path, file);
  }
  return { files, skipped };
}

/** A bundle's files, each read only as far as a check needs. */
export class Bundle {
  readonly #hashes = new Map<string, Promise<string>>();

  constructor(readonly files: ReadonlyMap<string, BundleFile>) {}

  file(path: string): BundleFile {
    const file = this.files.get(path);
    if (!file) throw new Flaw(path, "It is missing.");
    return file;
  }

  async sha256(path: string): Promise<string> {
    const hashed = this.#hashes.get(path) ?? sha256OfChunks(this.file(path).read());
    this.#hashes.set(path, hashed);
    return hashed;
  }

  async bytes(path: string): Promise<Uint8Array> {
    const file = this.file(path);
    if (file.size > MAX_BUNDLE_RECORD_BYTES) throw new Flaw(path, "It is too large to be what its name says.");
    return collect(file.read());
  }

  async text(path: string): Promise<string> {
    return textOf(await this.bytes(path));
  }

  async *lines(path: string): AsyncGenerator<string> {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    let rest = "";
    for await (const chunk of this.file(path).read()) {
      const [first = "", ...others] = decoder.decode(chunk, { stream: true }).split("\n");
      const lines = [rest + first, ...others];
      rest = lines.pop() ?? "";
      if (rest.length > MAX_BUNDLE_RECORD_BYTES) throw new Flaw(path, "It has a line that is too long.");
      yield* lines;
    }
    if (rest) yield rest;
  }
}
