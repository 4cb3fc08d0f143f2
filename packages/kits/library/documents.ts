import type { LibraryDocumentView } from "#api";
import { voidWatchers } from "#approvals";
import { type Actor, can, oneLine, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { currentVersions, type DocumentVersion } from "#documents";
import { findMember } from "#identity";
import type { WriteTx } from "#ledger";
import { type ListedDocument, listDocuments } from "../compliance/library.ts";
import { versionUri } from "../compliance/pins.ts";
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

/** Every document that can be uploaded. They share one set of slugs, in which the pack's come first. */
export const allDocuments = async (tx: Tx): Promise<(ListedDocument | LibraryDocument)[]> => [
  ...(await listDocuments(tx)).documents,
  ...(await listLibrary(tx)),
];

export async function requireDocument(tx: Tx, slug: string): Promise<ListedDocument | LibraryDocument> {
  const documents = await allDocuments(tx);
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

/** A document that this actor may replace or date. If its owner has left, that leaves the admins. */
export async function requireDocumentToChange(
  tx: Tx,
  by: Actor,
  slug: string,
): Promise<ListedDocument | LibraryDocument> {
  const document = await requireDocument(tx, slug);
  if (!("owner" in document && document.owner && "memberId" in by)) return document;
  const member = await findMember(tx, by.memberId);
  if (member && (member.email.toLowerCase() === document.owner || can(member, "administer"))) return document;
  throw new Refusal("policy_denied", `Only its owner, ${document.owner}, or an admin may replace or date ${slug}.`);
}

/** Voids the open requests that rest on a version, whether as the current one or as a pinned one. */
export async function voidRequestsOn(
  tx: WriteTx,
  by: Actor,
  { uri, current }: ListedDocument | LibraryDocument,
  version: number,
  reason: string,
): Promise<void> {
  await voidWatchers(tx, by, current?.version === version ? uri : versionUri(uri, version), reason);
}
