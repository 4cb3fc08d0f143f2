import type { PackDocument, Structure } from "#api";
import { oneLine, Refusal } from "#core";
import type { Tx } from "#db";
import { addDays, currentVersions, type DocumentVersion, documentUri } from "#documents";
import { readStructure } from "./restructure.ts";

/** One of the pack's documents, with its current version if it has one. */
export interface ListedDocument extends PackDocument {
  uri: string;
  current: DocumentVersion | null;
  reviewDue: string | null;
  /** Set only where `current` is an earlier version that an author pinned. */
  newestVersion?: number | undefined;
}

export interface Library {
  structure: Structure;
  documents: ListedDocument[];
}

export function withVersion(document: PackDocument, current: DocumentVersion | null): ListedDocument {
  const reviewDue = current && addDays(current.asOf, document.reviewDays);
  return { ...document, uri: documentUri(document.slug), current, reviewDue };
}

/** A version's date, and how it is known if not from its uploader. */
export const dateOf = ({ asOf, asOfAssumed, reviewed, unchangedSince }: DocumentVersion): string =>
  asOf + (asOfAssumed ? " (assumed)" : reviewed ? ` (reviewed, no change since ${unchangedSince})` : "");

export async function listDocuments(tx: Tx): Promise<Library> {
  const structure = await readStructure(tx);
  const versions = new Map((await currentVersions(tx)).map((version) => [version.slug, version]));
  const documents = structure.documents.map((document) => withVersion(document, versions.get(document.slug) ?? null));
  return { structure, documents };
}

export async function requirePackDocument(tx: Tx, slug: string): Promise<ListedDocument> {
  const { documents } = await listDocuments(tx);
  const document = documents.find((candidate) => candidate.slug === slug);
  if (document) return document;
  const known = documents
    .slice(0, 60)
    .map((candidate) => candidate.slug)
    .join(", ");
  throw new Refusal(
    "not_found",
    `The pack has no document ${oneLine(slug)}. It has: ${known}${documents.length > 60 ? " and more" : ""}.`,
  );
}
