import { voidWatchers } from "#approvals";
import { type Actor, type Principal, requirePermission } from "#core";
import { type DocumentVersion, extract, storeVersion, type Upload } from "#documents";
import { writeAs } from "#identity";
import type { Ledger, WriteTx } from "#ledger";
import { requireDocument } from "./documents.ts";

/** Stores a version and, in the same transaction, voids the requests that rest on the one before it. */
export async function uploadDocument(
  ledger: Ledger,
  tenantId: string,
  by: Principal | Actor,
  { slug, upload, asOf, ifMatch }: { slug: string; upload: Upload; asOf?: string; ifMatch?: string },
): Promise<DocumentVersion & { uri: string; created: boolean }> {
  const document = await ledger.read(tenantId, (tx) => requireDocument(tx, slug));
  const extracted = await extract(tenantId, upload, "checks" in document ? document.checks : undefined);
  const store = async (tx: WriteTx): ReturnType<typeof uploadDocument> => {
    // It may have been removed while the file was read.
    const { uri } = await requireDocument(tx, slug);
    const stored = await storeVersion(tx, by, { slug, uri, upload, extracted, asOf, ifMatch });
    if (stored.created) await voidWatchers(tx, by, uri, `${slug} changed: it is now at version ${stored.version}.`);
    return { ...stored, uri };
  };
  if (!("grantId" in by)) return ledger.write(tenantId, store);
  return writeAs(ledger, by, (tx, member) => {
    requirePermission(member, "write", "upload documents");
    return store(tx);
  });
}
