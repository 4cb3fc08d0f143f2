import { createReadStream } from "node:fs";
import { type FileHandle, lstat, open, opendir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { JSONWebKeySet } from "jose";
import {
  type BundleFile,
  Flaw,
  type KeptCheckpoint,
  listZip,
  type Trusted,
  type Verdict,
  verifyFiles,
} from "#verifier";

async function* listFolder(root: string, prefix = ""): AsyncGenerator<BundleFile> {
  for await (const { name } of await opendir(join(root, prefix))) {
    const place = join(root, prefix, name);
    const status = await lstat(place);
    if (!status.isDirectory() && !status.isFile())
      throw new Flaw(prefix + name, "It is a link or a device, not a file.");
    const path = prefix + name + (status.isFile() ? "" : "/");
    yield { path, size: status.isFile() ? status.size : 0, read: () => createReadStream(place) };
    if (status.isDirectory()) yield* listFolder(root, path);
  }
}

const CHUNK_BYTES = 2 ** 20;

async function* chunksOf(zip: FileHandle, start: number, end: number): AsyncGenerator<Uint8Array> {
  for (let at = start; at < end; ) {
    const room = Buffer.allocUnsafe(Math.min(end - at, CHUNK_BYTES));
    const { bytesRead } = await zip.read(room, 0, room.length, at);
    if (bytesRead === 0) return;
    yield room.subarray(0, bytesRead);
    at += bytesRead;
  }
}

/** Checks a zip or a folder. */
export async function verifyBundle(
  place: string,
  keys: JSONWebKeySet,
  kept: KeptCheckpoint[] = [],
  more: Pick<Trusted, "consistency" | "certificate"> = {},
): Promise<Verdict> {
  const trusted = { keys, kept, ...more };
  if ((await stat(place)).isDirectory()) return verifyFiles(listFolder(place), trusted);
  const zip = await open(place);
  try {
    const { size } = await zip.stat();
    return await verifyFiles(listZip({ size, read: (start, end) => chunksOf(zip, start, end) }), trusted);
  } finally {
    await zip.close();
  }
}
