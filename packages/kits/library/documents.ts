import type { LibraryDocumentView } from "#api";
import { oneLine, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { currentVersions, type DocumentVersion } from "#documents";
import { type ListedDocument, listDocuments } from "../compliance/library.ts";
import { enabledKits } from "../switches.ts";

export const libraryUri = (slug: string): string => `library://documents/${slug}`;

/** A document outside the pack: a kit's editable text, or one of the tenant's own. */
export interface LibraryDocument extends LibraryDocumentView {
  current: DocumentVersion | null;
}

export async function listLibrary(tx: Tx): Promise<LibraryDocument[]> {
  const ofKits = (await enabledKits(tx)).flatMap(({ name: kit, documents = [] }) =>
    documents.map(({ slug, title, uri, text }) => ({ slug, title, uri, kit, defaultText: text })),
  );
  const rows = await tx.all<{ slug: string; title: string }>(sql`select slug, title from tenant.library order by slug`);
  const own = rows.map((row) => ({ ...row, uri: libraryUri(row.slug), kit: null, defaultText: null }));
  const versions = new Map((await currentVersions(tx)).map((version) => [version.slug, version]));
  return [...ofKits, ...own].map((document) => ({ ...document, current: versions.get(document.slug) ?? null }));
}

/** Any document that can be uploaded. They share one set of slugs, in which the pack's come first. */
export async function requireDocument(tx: Tx, slug: string): Promise<ListedDocument | LibraryDocument> {
  const documents = [...(await listDocuments(tx)).documents, ...(await listLibrary(tx))];
  const document = documents.find((candidate) => candidate.slug === slug);
  if (document) return document;
  const known = documents
    .slice(0, 60)
    .map((candidate) => candidate.slug)
    .join(", ");
  throw new Refusal("not_found", `There is no document ${oneLine(slug)}. There are: ${known}.`, {
    forPeople: "There is no such document. It may have been deleted.",
  });
}
