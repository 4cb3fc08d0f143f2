import { onePage, partOf } from "#core";
import { diffTexts, listVersions, readOriginal, requireTextVersion } from "#documents";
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

export const documentReads = ({ texts }: Services): ReadsUnder<"documents" | "library" | "structure" | "notes"> => ({
  "GET /documents": async ({ read }) => onePage((await read(listDocuments)).documents),
  "GET /documents/:slug": ({ params, read }) => read((tx) => requirePackDocument(tx, params.slug)),
  "GET /documents/:slug/versions": ({ params, query, read }) =>
    read(async (tx) => withUploaders(tx, await listVersions(tx, (await requireDocument(tx, params.slug)).slug, query))),
  async "GET /documents/:slug/content"({ params, query, reply, read }) {
    const { slug, mediaType, filename, sha256, bytes } = await read((tx) =>
      readOriginal(tx, params.slug, query.version),
    );
    reply
      .type(mediaType)
      .header("etag", `"${sha256}"`)
      .header("content-disposition", `attachment; filename*=UTF-8''${encodeFilename(filename ?? slug)}`)
      .header("content-security-policy", "sandbox; default-src 'none'");
    return bytes;
  },
  async "GET /documents/:slug/text"({ by, params, query, read }) {
    const version = await read((tx) => requireTextVersion(tx, params.slug, query.version));
    return {
      version: version.version,
      mediaType: version.textType,
      ...partOf(await texts.read(by.tenantId, version), query.part),
    };
  },
  async "GET /documents/:slug/diff"({ by, params, query, read }) {
    const textOf = async (version: number): Promise<string> =>
      texts.read(by.tenantId, await read((tx) => requireTextVersion(tx, params.slug, version)));
    return { ...query, ...(await diffTexts(await textOf(query.from), await textOf(query.to))) };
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
