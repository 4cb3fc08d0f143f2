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
}

export interface Library {
  structure: Structure;
  documents: ListedDocument[];
}

export async function listDocuments(tx: Tx): Promise<Library> {
  const structure = await readStructure(tx);
  const versions = await currentVersions(tx);
  const documents = structure.documents.map((document) => {
    const current = versions.find(({ slug }) => slug === document.slug) ?? null;
    const reviewDue = current && addDays(current.asOf, document.reviewDays);
    return { ...document, uri: documentUri(document.slug), current, reviewDue };
  });
  return { structure, documents };
}

export async function requirePackDocument(tx: Tx, slug: string): Promise<ListedDocument> {
  const { documents } = await listDocuments(tx);
  const document = documents.find((candidate) => candidate.slug === slug);
  if (document) return document;
  const known = documents.map((candidate) => candidate.slug).join(", ");
  throw new Refusal("not_found", `The pack has no document ${oneLine(slug)}. It has: ${known}.`);
}
