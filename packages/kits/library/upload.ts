import type { PackDocument } from "#api";
import { voidWatchers } from "#approvals";
import type { Command } from "#catalog";
import { type Actor, Refusal } from "#core";
import type { Tx } from "#db";
import { type DocumentVersion, extract, storeVersion, type Upload } from "#documents";
import { routeCommand } from "#invoke";
import type { Ledger, WriteTx } from "#ledger";
import { addDocument } from "../compliance/restructure.ts";
import { YEAR } from "../compliance/structure.ts";
import { allDocuments, requireDocumentToChange } from "./documents.ts";

type LockedWrite = <T>(work: (tx: WriteTx) => Promise<T>) => Promise<T>;

interface NewUpload {
  slug: string;
  upload: Upload;
  asOf?: string | undefined;
  /** The document to add to the pack, if none has this slug. */
  adding?: PackDocument | undefined;
}

/** Stores a version and, in the same transaction, voids the requests that depend on the previous one. */
export async function uploadDocument(
  { ledger, write }: { ledger: Ledger; write: LockedWrite },
  tenantId: string,
  by: Actor,
  { slug, upload, asOf, adding }: NewUpload,
): Promise<DocumentVersion & { uri: string; created: boolean }> {
  const toAdd = async (tx: Tx): Promise<PackDocument | undefined> =>
    adding && !(await allDocuments(tx)).some((document) => document.slug === slug) ? adding : undefined;
  const document = await ledger.read(
    tenantId,
    async (tx) => (await toAdd(tx)) ?? requireDocumentToChange(tx, by, slug),
  );
  const extracted = await extract(tenantId, upload, "checks" in document ? document.checks : undefined);
  return write(async (tx) => {
    const added = await toAdd(tx);
    if (added && extracted.empty)
      throw new Refusal("invalid_input", "The file is empty, so no document was added for it.");
    if (added) await addDocument(tx, by, added);
    // It may have been removed, or given an owner, while the file was read.
    const { uri } = await requireDocumentToChange(tx, by, slug);
    const stored = await storeVersion(tx, by, { slug, uri, upload, extracted, asOf });
    if (stored.created) await voidWatchers(tx, by, uri, `${slug} changed: it is now at version ${stored.version}.`);
    return { ...stored, uri };
  });
}

export const uploadCommand = (ledger: Ledger): Command =>
  routeCommand("PUT /documents/:slug", "upload documents", (by, { params, query, headers, body }, { write }) => {
    const upload = {
      bytes: (body as Buffer | undefined) ?? Buffer.alloc(0),
      contentType: headers["content-type"],
      filename: query.filename,
      asEvidence: query.asEvidence === "true",
    };
    const { asOf, title, reviewDays = YEAR } = query;
    const { slug } = params;
    const version = { slug, upload, asOf, adding: title ? { slug, title, reviewDays } : undefined };
    return uploadDocument({ ledger, write }, by.tenantId, by, version);
  });
