// A browser gets inflate.browser.ts instead, by the `browser` field of package.json.
import { pipeline } from "node:stream";
import { createInflateRaw } from "node:zlib";

export { crc32 } from "node:zlib";

/** Throws unless the `size` bytes are one whole deflate stream, with nothing after it. */
export async function* inflate(packed: AsyncIterable<Uint8Array>, size: number): AsyncGenerator<Uint8Array> {
  const inflater = createInflateRaw({ chunkSize: 2 ** 18 });
  yield* pipeline(packed, inflater, () => {});
  if (inflater.bytesWritten !== size) throw new Error("Bytes follow the deflate stream");
}
