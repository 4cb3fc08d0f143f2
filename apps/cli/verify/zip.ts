import { createReadStream } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { crc32, createInflateRaw } from "node:zlib";
import { Flaw } from "./flaws.ts";

// A zip describes each file twice, and tools differ in which description they believe. Libraries are lenient about
// that, so they could verify one set of files while an auditor opens another. This reader takes only a zip in which
// both agree and every byte is accounted for. The offsets are those of PKWARE's APPNOTE, sections 4.3.7 to 4.3.16.

/** A file or, if its path ends with a slash, a folder. Nothing is ever unpacked to disk. */
export interface BundleFile {
  path: string;
  size: number;
  read(): AsyncIterable<Buffer>;
}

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

const irregular = (): Flaw => new Flaw(null, "It is not a plain zip: it is cut short, or has bytes outside its files.");

async function readAt(zip: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await zip.read(Buffer.alloc(length), 0, length, Math.max(position, 0));
  if (position < 0 || bytesRead < length) throw irregular();
  return buffer;
}

function hasSecondName(extra: Buffer): boolean {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) === UNICODE_PATH_FIELD) return true;
  }
  return false;
}

async function readDirectory(zip: FileHandle): Promise<{ listed: Listed[]; start: number }> {
  const endAt = (await zip.stat()).size - LENGTH.end;
  const end = await readAt(zip, endAt, LENGTH.end);
  const [length, start] = [end.readUInt32LE(12), end.readUInt32LE(16)];
  if (end.readUInt32LE(0) !== SIGNATURE.end || start + length !== endAt) throw irregular();
  if (length > MAX_DIRECTORY_BYTES) throw new Flaw(null, "Its list of files is too long.");
  const listed: Listed[] = [];
  for (let rest = await readAt(zip, start, length); rest.length > 0; ) {
    if (rest.length < LENGTH.central || rest.readUInt32LE(0) !== SIGNATURE.central) throw irregular();
    const nameEnd = LENGTH.central + rest.readUInt16LE(28);
    const extraEnd = nameEnd + rest.readUInt16LE(30);
    const path = rest.toString("utf8", LENGTH.central, nameEnd);
    if (!PLAIN_TYPES.includes(rest.readUInt32LE(38) >>> 28))
      throw new Flaw(path, "It is a link or a device, not a file.");
    if (hasSecondName(rest.subarray(nameEnd, extraEnd))) throw new Flaw(path, "The zip gives it a second name.");
    listed.push({
      path,
      flags: rest.readUInt16LE(8),
      method: rest.readUInt16LE(10),
      crc: rest.readUInt32LE(16),
      packedSize: rest.readUInt32LE(20),
      size: rest.readUInt32LE(24),
      offset: rest.readUInt32LE(42),
    });
    rest = rest.subarray(extraEnd + rest.readUInt16LE(32));
  }
  if (listed.length !== end.readUInt16LE(8) || listed.length !== end.readUInt16LE(10)) throw irregular();
  return { listed: listed.sort((a, b) => a.offset - b.offset), start };
}

/** Checks a file's own header against the directory. Gives where its bytes start, and where the next header must. */
async function locate(zip: FileHandle, file: Listed): Promise<{ start: number; next: number }> {
  const header = await readAt(zip, file.offset, LENGTH.local);
  const nameLength = header.readUInt16LE(26);
  const names = await readAt(zip, file.offset + LENGTH.local, nameLength + header.readUInt16LE(28));
  const start = file.offset + LENGTH.local + names.length;
  let next = start + file.packedSize;
  let sums = header.subarray(14, 26);
  if (header.readUInt16LE(6) & FLAG.descriptor) {
    const trailer = await readAt(zip, next, 16);
    const skipped = trailer.readUInt32LE(0) === SIGNATURE.descriptor ? 4 : 0;
    sums = trailer.subarray(skipped, skipped + 12);
    next += skipped + 12;
  }
  const agrees =
    header.readUInt32LE(0) === SIGNATURE.local &&
    // Some writers mark a descriptor in the header alone.
    (header.readUInt16LE(6) | FLAG.descriptor) === (file.flags | FLAG.descriptor) &&
    header.readUInt16LE(8) === file.method &&
    names.toString("utf8", 0, nameLength) === file.path &&
    !hasSecondName(names.subarray(nameLength)) &&
    [file.crc, file.packedSize, file.size].every((value, index) => sums.readUInt32LE(4 * index) === value);
  if (!agrees) throw new Flaw(file.path, "The zip describes it in two ways that differ.");
  if (file.flags & FLAG.encrypted || !Object.values(METHOD).includes(file.method)) {
    throw new Flaw(file.path, "It is encrypted, or compressed with something other than deflate.");
  }
  return { start, next };
}

async function* unpack(place: string, file: Listed, start: number): AsyncGenerator<Buffer> {
  const damaged = new Flaw(file.path, "It is damaged: it does not unpack to the size and checksum that the zip gives.");
  const range = { start, end: start + file.packedSize - 1, highWaterMark: 2 ** 20 };
  const packed = file.packedSize > 0 ? createReadStream(place, range) : Readable.from([]);
  const inflater = file.method === METHOD.deflated ? createInflateRaw({ chunkSize: 2 ** 18 }) : undefined;
  let [size, crc] = [0, 0];
  try {
    for await (const chunk of inflater ? pipeline(packed, inflater, () => {}) : packed) {
      size += chunk.length;
      if (size > file.size) throw damaged;
      crc = crc32(chunk, crc);
      yield chunk;
    }
  } catch {
    throw damaged;
  }
  if (size !== file.size || crc !== file.crc || (inflater && inflater.bytesWritten !== file.packedSize)) throw damaged;
}

export async function* listZip(place: string): AsyncGenerator<BundleFile> {
  const zip = await open(place);
  try {
    const directory = await readDirectory(zip);
    let reached = 0;
    for (const file of directory.listed) {
      if (file.offset !== reached) throw irregular();
      const { start, next } = await locate(zip, file);
      // A folder's bytes are never read, so it may have no more than an empty deflate stream.
      if (file.path.endsWith("/") && file.packedSize > 5) throw irregular();
      yield { path: file.path, size: file.size, read: () => unpack(place, file, start) };
      reached = next;
    }
    if (reached !== directory.start) throw irregular();
  } finally {
    await zip.close();
  }
}
