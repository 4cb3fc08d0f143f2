import { concatBytes } from "@noble/hashes/utils.js";
import { Flaw } from "./flaws.ts";
import { crc32, inflate } from "./inflate.ts";

// A zip describes each file twice, and tools differ in which description they believe. Libraries are lenient about
// that, so they could verify one set of files while an auditor opens another. This reader takes only a zip in which
// both agree and every byte is accounted for. The offsets are those of PKWARE's APPNOTE, sections 4.3.7 to 4.3.16.

/** A file or, if its path ends with a slash, a folder. Nothing is ever unpacked to disk. */
export interface BundleFile {
  path: string;
  size: number;
  read(): AsyncIterable<Uint8Array>;
}

/** A zip's bytes, wherever they are. */
export interface Zip {
  size: number;
  /** From `start` up to, and without, `end`. It is never asked for none. */
  read(start: number, end: number): AsyncIterable<Uint8Array>;
}

export async function collect(chunks: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const all: Uint8Array[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return concatBytes(...all);
}

/** A byte order mark stays, as it is part of what was signed. */
export const textOf = (bytes: Uint8Array): string => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

interface Listed {
  path: string;
  flags: number;
  method: number;
  crc: number;
  packedSize: number;
  size: number;
  offset: number;
}

const SIGNATURE = { local: 0x04034b50, descriptor: 0x08074b50, central: 0x02014b50, end: 0x06054b50 };
const LENGTH = { local: 30, central: 46, end: 22 };
const METHOD = { stored: 0, deflated: 8 };
const FLAG = { encrypted: 1, descriptor: 8 };
const UNICODE_PATH_FIELD = 0x7075;
/** No type given, a file, or a folder: the top bits of a Unix mode. */
const PLAIN_TYPES = [0, 0o10, 0o04];
const MAX_DIRECTORY_BYTES = 2 ** 20;

const irregular = (): Flaw =>
  new Flaw(null, "It is not a plain zip: it is another kind of file, is cut short, or has bytes outside its files.");

const viewOf = ({ buffer, byteOffset, length }: Uint8Array): DataView => new DataView(buffer, byteOffset, length);
const uint16 = (bytes: Uint8Array, at: number): number => viewOf(bytes).getUint16(at, true);
const uint32 = (bytes: Uint8Array, at: number): number => viewOf(bytes).getUint32(at, true);

async function* readRange(zip: Zip, start: number, length: number): AsyncGenerator<Uint8Array> {
  if (length > 0) yield* zip.read(start, start + length);
}

async function readAt(zip: Zip, position: number, length: number): Promise<Uint8Array> {
  if (position < 0) throw irregular();
  const bytes = await collect(readRange(zip, position, length));
  if (bytes.length < length) throw irregular();
  return bytes;
}

function hasSecondName(extra: Uint8Array): boolean {
  for (let at = 0; at + 4 <= extra.length; at += 4 + uint16(extra, at + 2)) {
    if (uint16(extra, at) === UNICODE_PATH_FIELD) return true;
  }
  return false;
}

async function readDirectory(zip: Zip): Promise<{ listed: Listed[]; start: number }> {
  const endAt = zip.size - LENGTH.end;
  const end = await readAt(zip, endAt, LENGTH.end);
  const [length, start] = [uint32(end, 12), uint32(end, 16)];
  if (uint32(end, 0) !== SIGNATURE.end || start + length !== endAt) throw irregular();
  if (length > MAX_DIRECTORY_BYTES) throw new Flaw(null, "Its list of files is too long.");
  const listed: Listed[] = [];
  for (let rest = await readAt(zip, start, length); rest.length > 0; ) {
    if (rest.length < LENGTH.central || uint32(rest, 0) !== SIGNATURE.central) throw irregular();
    const nameEnd = LENGTH.central + uint16(rest, 28);
    const extraEnd = nameEnd + uint16(rest, 30);
    const path = textOf(rest.subarray(LENGTH.central, nameEnd));
    if (!PLAIN_TYPES.includes(uint32(rest, 38) >>> 28)) throw new Flaw(path, "It is a link or a device, not a file.");
    if (hasSecondName(rest.subarray(nameEnd, extraEnd))) throw new Flaw(path, "The zip gives it a second name.");
    listed.push({
      path,
      flags: uint16(rest, 8),
      method: uint16(rest, 10),
      crc: uint32(rest, 16),
      packedSize: uint32(rest, 20),
      size: uint32(rest, 24),
      offset: uint32(rest, 42),
    });
    rest = rest.subarray(extraEnd + uint16(rest, 32));
  }
  if (listed.length !== uint16(end, 8) || listed.length !== uint16(end, 10)) throw irregular();
  return { listed: listed.sort((a, b) => a.offset - b.offset), start };
}

/** Checks a file's own header against the directory. Gives where its bytes start, and where the next header must. */
async function locate(zip: Zip, file: Listed): Promise<{ start: number; next: number }> {
  const header = await readAt(zip, file.offset, LENGTH.local);
  const nameLength = uint16(header, 26);
  const names = await readAt(zip, file.offset + LENGTH.local, nameLength + uint16(header, 28));
  const start = file.offset + LENGTH.local + names.length;
  let next = start + file.packedSize;
  let sums = header.subarray(14, 26);
  if (uint16(header, 6) & FLAG.descriptor) {
    const trailer = await readAt(zip, next, 16);
    const skipped = uint32(trailer, 0) === SIGNATURE.descriptor ? 4 : 0;
    sums = trailer.subarray(skipped, skipped + 12);
    next += skipped + 12;
  }
  const agrees =
    uint32(header, 0) === SIGNATURE.local &&
    // Some writers mark a descriptor in the header alone.
    (uint16(header, 6) | FLAG.descriptor) === (file.flags | FLAG.descriptor) &&
    uint16(header, 8) === file.method &&
    textOf(names.subarray(0, nameLength)) === file.path &&
    !hasSecondName(names.subarray(nameLength)) &&
    [file.crc, file.packedSize, file.size].every((value, index) => uint32(sums, 4 * index) === value);
  if (!agrees) throw new Flaw(file.path, "The zip describes it in two ways that differ.");
  if (file.flags & FLAG.encrypted || !Object.values(METHOD).includes(file.method)) {
    throw new Flaw(file.path, "It is encrypted, or compressed with something other than deflate.");
  }
  return { start, next };
}

async function* unpack(zip: Zip, file: Listed, start: number): AsyncGenerator<Uint8Array> {
  const damaged = new Flaw(file.path, "It is damaged: it does not unpack to the size and checksum that the zip gives.");
  const packed = readRange(zip, start, file.packedSize);
  let [size, crc] = [0, 0];
  try {
    for await (const chunk of file.method === METHOD.deflated ? inflate(packed, file.packedSize) : packed) {
      size += chunk.length;
      if (size > file.size) throw damaged;
      crc = crc32(chunk, crc);
      yield chunk;
    }
  } catch {
    throw damaged;
  }
  if (size !== file.size || crc !== file.crc) throw damaged;
}

export async function* listZip(zip: Zip): AsyncGenerator<BundleFile> {
  const directory = await readDirectory(zip);
  let reached = 0;
  for (const file of directory.listed) {
    if (file.offset !== reached) throw irregular();
    const { start, next } = await locate(zip, file);
    // A folder's bytes are never read, so it may have no more than an empty deflate stream.
    if (file.path.endsWith("/") && file.packedSize > 5) throw irregular();
    yield { path: file.path, size: file.size, read: () => unpack(zip, file, start) };
    reached = next;
  }
  if (reached !== directory.start) throw irregular();
}
