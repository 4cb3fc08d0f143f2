// WebCrypto's digest neither streams nor answers at once.
import { sha256 as hasher } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

export function sha256(content: string | Uint8Array): string {
  return bytesToHex(hasher(typeof content === "string" ? utf8ToBytes(content) : content));
}

export async function sha256OfChunks(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = hasher.create();
  for await (const chunk of chunks) hash.update(chunk);
  return bytesToHex(hash.digest());
}
