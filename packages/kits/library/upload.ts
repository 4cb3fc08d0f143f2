import { voidWatchers } from "#approvals";
import type { Command } from "#catalog";
import type { Actor } from "#core";
import { type DocumentVersion, extract, storeVersion, type Upload } from "#documents";
import { routeCommand } from "#invoke";
import type { Ledger, WriteTx } from "#ledger";
import { requireDocumentToChange } from "./documents.ts";

type LockedWrite = <T>(work: (tx: WriteTx) => Promise<T>) => Promise<T>;

/** Stores a version and, in the same transaction, voids the requests that depend on the previous one. */
export async function uploadDocument(
  { ledger, write }: { ledger: Ledger; write: LockedWrite },
  tenantId: string,
  by: Actor,
  { slug, upload, asOf }: { slug: string; upload: Upload; asOf?: string },
): Promise<DocumentVersion & { uri: string; created: boolean }> {
  const document = await ledger.read(tenantId, (tx) => requireDocumentToChange(tx, by, slug));
  const extracted = await extract(tenantId, upload, "checks" in document ? document.checks : undefined);
  return write(async (tx) => {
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
    const version = { slug: params.slug, upload, asOf: query.asOf };
    return uploadDocument({ ledger, write }, by.tenantId, by, version);
  });
