import type { Command } from "#catalog";
import { requireVersion, storeReview } from "#documents";
import { routeCommand } from "#invoke";
import { requireDocumentToChange, voidRequestsOn } from "./documents.ts";

/** Gives a version another date and, in the same transaction, voids the requests whose drafts print the old one. */
export const reviewCommand: Command = routeCommand(
  "POST /documents/:slug/reviews",
  "review documents",
  (by, { params: { slug }, body }, { write }) =>
    write(async (tx) => {
      const document = await requireDocumentToChange(tx, by, slug);
      const before = await requireVersion(tx, slug, body.version);
      const { version } = before;
      const created = await storeReview(tx, by, document.uri, before, body);
      if (created)
        await voidRequestsOn(tx, by, document, version, `Version ${version} of ${slug} is now as of ${body.asOf}.`);
      return { ...(await requireVersion(tx, slug, version)), created };
    }),
);
