import { z } from "zod";
import { pinsOf, slug } from "#api";
import { MAX_PACK_DOCUMENTS, Refusal } from "#core";
import type { Tx } from "#db";
import { findVersion } from "#documents";
import type { Draft } from "./drafts.ts";
import { type Library, type ListedDocument, listDocuments, withVersion } from "./library.ts";

/** The versions that an author chose in place of the current ones, by slug. */
export type Pins = Record<string, number>;

export const pins = z
  .record(slug, z.int32().min(1))
  .refine((chosen) => Object.keys(chosen).length <= MAX_PACK_DOCUMENTS, `takes up to ${MAX_PACK_DOCUMENTS} documents`)
  .describe("Earlier versions to use in place of the current ones, by slug. Each is printed as a warning.");

/** What a request watches for a pinned version, which later uploads do not affect. */
export const versionUri = (uri: string, version: number): string => `${uri}?version=${version}`;

export const watchedUri = ({ uri, current, newestVersion }: ListedDocument): string =>
  current && newestVersion ? versionUri(uri, current.version) : uri;

/** A pin that names no stored version has no effect here. */
async function pinned(tx: Tx, documents: ListedDocument[], chosen: Map<string, number>): Promise<ListedDocument[]> {
  const result: ListedDocument[] = [];
  for (const document of documents) {
    const [version, newestVersion] = [chosen.get(document.slug), document.current?.version];
    const earlier = version && version !== newestVersion && (await findVersion(tx, document.slug, version));
    result.push(earlier ? { ...withVersion(document, earlier), newestVersion } : document);
  }
  return result;
}

/** The pack's documents, with each pinned version as its document's `current`. */
export async function listPinnedDocuments(tx: Tx, versions: Pins = {}): Promise<Library> {
  const library = await listDocuments(tx);
  const documents = await pinned(tx, library.documents, new Map(Object.entries(versions)));
  for (const [slug, version] of Object.entries(versions)) {
    const document = documents.find((candidate) => candidate.slug === slug);
    if (document?.current?.version === version) continue;
    const newest = document?.current ? `Its newest is ${document.current.version}.` : "It was never uploaded.";
    const forPeople = document ? `${slug} has no version ${version}. ${newest}` : `The pack has no document ${slug}.`;
    throw new Refusal("invalid_input", `versions.${slug}: ${forPeople}`, { field: `versions.${slug}`, forPeople });
  }
  return { ...library, documents };
}

/** The pack's documents as they are now, but for the versions that a draft pinned. */
export const asPinnedBy = (
  tx: Tx,
  draft: Pick<Draft, "sources" | "findings">,
  documents: ListedDocument[],
): Promise<ListedDocument[]> => pinned(tx, documents, new Map(Object.entries(pinsOf(draft))));
