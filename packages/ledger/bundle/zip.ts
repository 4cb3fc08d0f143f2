import { pipeline } from "node:stream";
import { crc32, createDeflateRaw } from "node:zlib";
import { Zip, type ZipInputFile } from "fflate";

export interface ZipEntry {
  path: string;
  chunks: AsyncIterable<Uint8Array>;
}

const DEFLATE = 8;
/** fflate shifts this to bit 3, "sizes follow the data", which it would otherwise leave out of the directory. */
const SIZES_FOLLOW = 4 as ZipInputFile["flag"];

/**
 * Streams a zip, and asks for more of an entry only as fast as the zip is read. fflate writes the container, and zlib
 * compresses, because it does so off the event loop.
 */
export async function* zip(entries: AsyncIterable<ZipEntry>, modified: Date): AsyncGenerator<Uint8Array> {
  const written: Uint8Array[] = [];
  const container = new Zip((error, chunk) => {
    if (error) throw error;
    if (chunk.length > 0) written.push(chunk);
  });
  for await (const { path, chunks } of entries) {
    const file: ZipInputFile = {
      filename: path,
      compression: DEFLATE,
      flag: SIZES_FOLLOW,
      size: 0,
      crc: 0,
      mtime: modified,
    };
    async function* counted(): AsyncGenerator<Uint8Array> {
      for await (const chunk of chunks) {
        file.size += chunk.length;
        file.crc = crc32(chunk, file.crc);
        yield chunk;
      }
    }
    container.add(file);
    // A failure destroys the last stream of the pipeline, which makes this loop throw.
    for await (const chunk of pipeline(counted, createDeflateRaw({ level: 1, chunkSize: 2 ** 18 }), () => {})) {
      file.ondata?.(null, chunk, false);
      yield* written.splice(0);
    }
    file.ondata?.(null, new Uint8Array(), true);
  }
  container.end();
  yield* written;
}
