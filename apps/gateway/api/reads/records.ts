import { Readable } from "node:stream";
import { EXPORT_BUFFER_BYTES, onePage, whenClosed } from "#core";
import { knownPeople } from "#identity";
import {
  changesOf,
  draftStatus,
  earlierDrafts,
  listFilings,
  narrativeOf,
  requireDraft,
  requireFiling,
  viewClaims,
  viewDrafts,
} from "#kits";
import { entriesAsCsv, listEntries, openCheckpoints, proveConsistency, scanEntries, viewChecks } from "#ledger";
import type { Services } from "../../services.ts";
import { answerReads } from "./answers.ts";
import type { BundleRoute } from "./bundle.ts";
import { pdfDownloads } from "./pdf.ts";
import type { ReadsUnder } from "./request.ts";

/** Drafts, filings and the ledger. */
export function recordReads(
  services: Services,
): Omit<ReadsUnder<"drafts" | "filings" | "ledger" | "questions">, BundleRoute> {
  const { ledger, checks, keyring, inFlight } = services;
  return {
    "GET /drafts": ({ by, query, read }) => read((tx) => viewDrafts(tx, by, query)),
    "GET /drafts/:id": ({ params, read }) => read((tx) => requireDraft(tx, params.id)),
    "GET /drafts/:id/status": ({ by, params, read }) => read((tx) => draftStatus(tx, by, params.id)),
    "GET /drafts/:id/narrative": ({ params, read }) => read((tx) => narrativeOf(tx, params.id)),
    "GET /drafts/:id/citations": ({ params, read }) => read((tx) => viewClaims(tx, params.id)),
    "GET /drafts/:id/earlier": ({ params, read }) => read((tx) => earlierDrafts(tx, params.id)),
    ...answerReads(services),
    ...pdfDownloads(),
    "GET /drafts/:id/changes": ({ params, read }) => read((tx) => changesOf(tx, params.id)),
    "GET /filings": ({ query, read }) => read((tx) => listFilings(tx, query)),
    "GET /filings/:id": ({ params, read }) => read((tx) => requireFiling(tx, params.id)),
    "GET /ledger": ({ query, read }) => read((tx) => listEntries(tx, query)),
    "GET /ledger/people": async ({ read }) => onePage(await read((tx) => knownPeople(tx))),
    "GET /ledger/verification": ({ by, signal }) => checks.verify(by.tenantId, [], signal),
    async "POST /ledger/verification"({ by, body, signal }) {
      const checkpoints = await openCheckpoints(by.tenantId, body.checkpoints, await keyring.receipts.published());
      return checks.verify(by.tenantId, checkpoints, signal);
    },
    "GET /ledger/checks": ({ read }) => read(viewChecks),
    async "GET /ledger/checks/incremental"({ by, read, signal }) {
      await checks.checkNewer(by.tenantId, signal);
      return read(viewChecks);
    },
    "GET /ledger/checkpoint": ({ by }) => services.checkpoint(by.tenantId),
    "GET /ledger/consistency": ({ by, query }) => proveConsistency(ledger, by.tenantId, query),
    async "GET /ledger/export"({ by, query, reply, read, signal }) {
      await inFlight.hold(by.tenantId, EXPORT_BUFFER_BYTES, whenClosed(reply.raw));
      const people = await read((tx) => knownPeople(tx));
      reply.header("content-disposition", `attachment; filename="${by.tenantSlug}-ledger.csv"`);
      return Readable.from(entriesAsCsv(scanEntries(ledger, by.tenantId, query, by.head.seq, signal), people), {
        objectMode: false,
      });
    },
  };
}
