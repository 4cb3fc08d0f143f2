import { Readable } from "node:stream";
import { verifyRecords } from "#admin";
import { onePage } from "#core";
import { knownPeople } from "#identity";
import { changesOf, draftStatus, listFilings, narrativeOf, requireDraft, requireFiling, viewDrafts } from "#kits";
import { entriesAsCsv, listEntries, openCheckpoints, scanEntries } from "#ledger";
import type { Services } from "../../services.ts";
import { bundleDownload } from "./bundle.ts";
import type { ReadsUnder } from "./request.ts";

/** Drafts, filings and the ledger. */
export function recordReads(services: Services): ReadsUnder<"drafts" | "filings" | "ledger"> {
  const { ledger, keyring } = services;
  return {
    "GET /drafts": ({ by, query, read }) => read((tx) => viewDrafts(tx, by, query)),
    "GET /drafts/:id": ({ params, read }) => read((tx) => requireDraft(tx, params.id)),
    "GET /drafts/:id/status": ({ by, params, read }) => read((tx) => draftStatus(tx, by, params.id)),
    "GET /drafts/:id/narrative": ({ params, read }) => read((tx) => narrativeOf(tx, params.id)),
    "GET /drafts/:id/changes": ({ params, read }) => read((tx) => changesOf(tx, params.id)),
    "GET /filings": ({ query, read }) => read((tx) => listFilings(tx, query)),
    "GET /filings/:id": ({ params, read }) => read((tx) => requireFiling(tx, params.id)),
    "GET /filings/:id/bundle": bundleDownload(services),
    "GET /ledger": ({ query, read }) => read((tx) => listEntries(tx, query)),
    "GET /ledger/people": async ({ read }) => onePage(await read((tx) => knownPeople(tx))),
    "GET /ledger/verification": ({ read }) => read((tx) => verifyRecords(tx)),
    async "POST /ledger/verification"({ by, body, read }) {
      const checkpoints = await openCheckpoints(by.tenantId, body.checkpoints, await keyring.receipts.published());
      return read((tx) => verifyRecords(tx, checkpoints));
    },
    "GET /ledger/checkpoint": ({ by }) => services.checkpoint(by.tenantId),
    async "GET /ledger/export"({ by, query, reply, read }) {
      const people = await read((tx) => knownPeople(tx));
      reply.header("content-disposition", `attachment; filename="${by.tenantSlug}-ledger.csv"`);
      return Readable.from(entriesAsCsv(scanEntries(ledger, by.tenantId, query, by.head.seq), people), {
        objectMode: false,
      });
    },
  };
}
