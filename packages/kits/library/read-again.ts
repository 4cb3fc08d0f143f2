import type { Command } from "#catalog";
import { extract, isUnread, readOriginal, requireVersion, storeReading } from "#documents";
import { routeCommand } from "#invoke";
import type { Ledger } from "#ledger";
import { requireDocument, voidRequestsOn } from "./documents.ts";

/** Reads a stored version with today's reader and, in the same transaction, voids the requests that rest on its old text. */
export const readAgainCommand = (ledger: Ledger): Command =>
  routeCommand(
    "POST /documents/:slug/readings",
    "read documents again",
    async (by, { params: { slug }, query }, { write }) => {
      const [document, stored] = await ledger.read(
        by.tenantId,
        async (tx) => [await requireDocument(tx, slug), await requireVersion(tx, slug, query.version)] as const,
      );
      if (!stored.canReadAgain) return { ...stored, created: false, changed: false };
      const { version, mediaType } = stored;
      const { bytes } = await ledger.read(by.tenantId, (tx) => readOriginal(tx, slug, version));
      const upload = { bytes, contentType: mediaType, filename: undefined, asEvidence: isUnread(stored) };
      const extracted = await extract(by.tenantId, upload, "checks" in document ? document.checks : undefined);
      return write(async (tx) => {
        // Meanwhile it may have been removed, or read by someone else.
        const listed = await requireDocument(tx, slug);
        const before = await requireVersion(tx, slug, version);
        if (!before.canReadAgain) return { ...before, created: false, changed: false };
        const changed = await storeReading(tx, by, listed.uri, before, extracted);
        if (changed) {
          const reason = `Version ${version} of ${slug} was read again, with another result. This request rested on the earlier reading.`;
          await voidRequestsOn(tx, by, listed, version, reason);
        }
        return { ...(await requireVersion(tx, slug, version)), created: true, changed };
      });
    },
  );
