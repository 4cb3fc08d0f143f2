import { createHash } from "node:crypto";
import { MAX_BUNDLE_BYTES, MAX_INDENTED_JSON_CHARS } from "#core";
import { BUNDLE_PATHS, MANIFEST, type Manifest } from "#proof";
import type { Ledger } from "../ledger.ts";
import type { Signer } from "../signature.ts";
import { type ZipEntry, zip } from "./zip.ts";

export interface BundleContext {
  origin: string;
  ledger: Ledger;
  signer: Signer;
}

const CHUNK_BYTES = 2 ** 20;

async function* inChunks(content: string | Uint8Array): AsyncGenerator<Uint8Array> {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}

export const bundleFile = (path: string, content: string | Uint8Array): ZipEntry => ({
  path,
  chunks: inChunks(content),
});

export function jsonFile(path: string, value: object): ZipEntry {
  const plain = JSON.stringify(value);
  return bundleFile(path, `${plain.length > MAX_INDENTED_JSON_CHARS ? plain : JSON.stringify(value, null, 2)}\n`);
}

type About = { tenant: string } & ({ filing: string } | { request: string });

/** Passes the files on, and ends with the manifest of the bytes that went by. */
async function* withManifest(
  { ledger, signer }: BundleContext,
  about: About,
  given: ZipEntry[],
): AsyncGenerator<ZipEntry> {
  const files: Manifest["files"] = [];
  let total = 0;
  async function* listed({ path, chunks }: ZipEntry): AsyncGenerator<Uint8Array> {
    const hash = createHash("sha256");
    const start = total;
    for await (const chunk of chunks) {
      total += chunk.length;
      if (total > MAX_BUNDLE_BYTES) throw new Error(`The bundle of ${JSON.stringify(about)} is over MAX_BUNDLE_BYTES`);
      hash.update(chunk);
      yield chunk;
    }
    files.push({ path, size: total - start, sha256: hash.digest("hex") });
  }
  for (const file of given) yield { path: file.path, chunks: listed(file) };
  const manifest = await ledger.read(about.tenant, (tx) => signer.sign(tx, MANIFEST.type, { ...about, files }));
  yield bundleFile(BUNDLE_PATHS.manifest, manifest);
}

/** Streams the files as a zip, with their signed manifest. */
export const zipBundle = (
  context: BundleContext,
  about: About,
  files: ZipEntry[],
  at: string,
): AsyncIterable<Uint8Array> => zip(withManifest(context, about, files), new Date(at));
