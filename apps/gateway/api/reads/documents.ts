import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { LARGE_BYTES, onePage, whenClosed } from "#core";
import { listReadings, listReviews, listVersions, readFile, requireTextVersion, requireVersion } from "#documents";
import {
  listDocuments,
  listLibrary,
  listNotes,
  readStructure,
  requireDocument,
  requireNote,
  requirePackDocument,
  searchNotes,
  withUploaders,
} from "#kits";
import type { Services } from "../../services.ts";
import { found, type ReadsUnder } from "./request.ts";

// RFC 8187 requires escaping a few characters that encodeURIComponent leaves alone.
const encodeFilename = (name: string): string =>
  encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

/** A socket with room takes megabytes without the event loop turning. */
async function* inTurns(slices: Buffer[]): AsyncGenerator<Buffer> {
  for (const slice of slices) yield await nextTurn(slice);
}

export const documentReads = ({
  texts,
  ledger,
  inFlight,
}: Services): ReadsUnder<"documents" | "library" | "structure" | "notes"> => ({
  "GET /documents": async ({ read }) => onePage((await read(listDocuments)).documents),
  "GET /documents/:slug": ({ params, read }) => read((tx) => requirePackDocument(tx, params.slug)),
  "GET /documents/:slug/versions": ({ params, query, read }) =>
    read(async (tx) => withUploaders(tx, await listVersions(tx, (await requireDocument(tx, params.slug)).slug, query))),
  async "GET /documents/:slug/content"({ by, params, query, reply, read, signal }) {
    const version = await read((tx) => requireVersion(tx, params.slug, query.version));
    const { slug, mediaType, filename, sha256, size } = version;
    const load = (until: AbortSignal): Promise<Buffer[]> =>
      ledger.read(by.tenantId, (tx) => readFile(tx, version), until);
    const slices = await (size < LARGE_BYTES
      ? load(signal)
      : inFlight.share(by.tenantId, { name: `file ${sha256}`, bytes: size }, whenClosed(reply.raw), load));
    reply
      .type(mediaType)
      .header(
        "content-length",
        slices.reduce((sum, { length }) => sum + length, 0),
      )
      .header("etag", `"${sha256}"`)
      .header("content-disposition", `attachment; filename*=UTF-8''${encodeFilename(filename ?? slug)}`)
      .header("content-security-policy", "sandbox; default-src 'none'");
    return size < LARGE_BYTES ? Buffer.concat(slices) : Readable.from(inTurns(slices), { objectMode: false });
  },
  async "GET /documents/:slug/text"({ by, params, query, read }) {
    const version = await read((tx) => requireTextVersion(tx, params.slug, query.version, query.reading));
    return {
      version: version.version,
      mediaType: version.textType,
      ...(await (await texts.read(by.tenantId, version)).part(query.part, version.textType)),
    };
  },
  "GET /documents/:slug/readings": ({ params, query, read }) =>
    read(async (tx) => onePage(await listReadings(tx, await requireVersion(tx, params.slug, query.version)))),
  "GET /documents/:slug/reviews": ({ params, query, read }) =>
    read(async (tx) => onePage(await listReviews(tx, await requireVersion(tx, params.slug, query.version)))),
  async "GET /documents/:slug/diff"({ by, params, query, reply, read }) {
    const from = await read((tx) => requireTextVersion(tx, params.slug, query.from));
    const to = await read((tx) => requireTextVersion(tx, params.slug, query.to));
    return { ...query, ...(await texts.diff(by.tenantId, from, to, whenClosed(reply.raw))) };
  },
  "GET /library": async ({ read }) => onePage(await read(listLibrary)),
  "GET /library/:slug": async ({ params, read }) =>
    found(
      (await read(listLibrary)).find(({ slug }) => slug === params.slug),
      "document",
    ),
  "GET /structure": ({ read }) => read(readStructure),
  "GET /notes": ({ by, query: { q, ...page }, read }) =>
    read((tx) => (q.trim() === "" ? listNotes(tx, by, page) : searchNotes(tx, by, q, page))),
  "GET /notes/:id": ({ by, params, read }) => read((tx) => requireNote(tx, by, params.id)),
});
