import { Readable } from "node:stream";
import { z } from "zod";
import { checkRequestStates, DECISION_EVIDENCE, FINDING_EVIDENCE, RESOLUTION_EVIDENCE } from "#approvals";
import { MAX_CHECKPOINTS, prose } from "#core";
import { DOCUMENT_EVIDENCE } from "#documents";
import { DRAFT_EVIDENCE, FILING_EVIDENCE, STRUCTURE_EVIDENCE } from "#kits";
import { entriesAsCsv, listEntries, openCheckpoints, scanEntries, signCheckpoint, verifyLedger } from "#ledger";
import { MOTION_EVIDENCE } from "#motions";
import type { Services } from "../services.ts";
import { type Api, Json, Paging, pageSchema, readAs } from "./route.ts";

const evidence = [
  DOCUMENT_EVIDENCE,
  DRAFT_EVIDENCE,
  DECISION_EVIDENCE,
  FILING_EVIDENCE,
  STRUCTURE_EVIDENCE,
  RESOLUTION_EVIDENCE,
  FINDING_EVIDENCE,
  MOTION_EVIDENCE,
];
const RECORDS = { evidence, checkStates: checkRequestStates };

const Entry = z.object({
  tenant: z.string(),
  seq: z.number(),
  at: z.string(),
  type: z.string(),
  actor: z.object({ member: z.string().optional(), client: z.string().optional(), system: z.string().optional() }),
  subject: z.string(),
  data: Json,
  prev: z.string(),
  hash: z.string().describe("SHA-256 over the RFC 8785 form of the other fields."),
});

const Verification = z.object({
  ok: z.boolean(),
  entries: z.number(),
  head: z.object({ seq: z.number(), hash: z.string() }),
  failure: z.object({ seq: z.number(), reason: z.string() }).optional(),
});

const Filter = z.object({
  type: prose(100).optional().describe("A type such as `approval.decided`, or a family such as `approval`."),
  member: z.guid().optional().describe("The id of the member who acted."),
  subject: prose(2_000).optional().describe("The URI of what changed."),
  from: z.iso.date().optional().describe("The first day, in UTC."),
  to: z.iso.date().optional().describe("The last day, in UTC."),
  order: z.enum(["asc", "desc"]).default("asc"),
});

const Checkpoint = z.object({
  checkpoint: z.string().describe("A compact JWS over `{tenant, seq, hash, at}`."),
  seq: z.number(),
  hash: z.string(),
});

const KeptCheckpoints = z.strictObject({ checkpoints: z.array(z.string().max(2_000)).max(MAX_CHECKPOINTS) });

export function ledgerRoutes(api: Api, services: Services): void {
  const { ledger, keyring } = services;

  api.get(
    "/ledger",
    {
      schema: {
        summary: "List the ledger",
        querystring: Paging.extend(Filter.shape),
        response: { 200: pageSchema(Entry) },
      },
    },
    (request) => readAs(services, request, "audit", (tx) => listEntries(tx, request.query)),
  );

  api.get(
    "/ledger/verification",
    { schema: { summary: "Recompute the chain and the records that it vouches for", response: { 200: Verification } } },
    (request) => readAs(services, request, "audit", (tx) => verifyLedger(tx, RECORDS)),
  );

  api.post(
    "/ledger/verification",
    {
      schema: {
        summary: "Verify the ledger against checkpoints that were kept elsewhere",
        body: KeptCheckpoints,
        response: { 200: Verification },
      },
    },
    async (request) => {
      const keys = await keyring.receipts.published();
      return readAs(services, request, "audit", async (tx) =>
        verifyLedger(tx, RECORDS, await openCheckpoints(tx.tenantId, request.body.checkpoints, keys)),
      );
    },
  );

  api.get(
    "/ledger/checkpoint",
    { schema: { summary: "Sign the ledger's head, to be kept elsewhere", response: { 200: Checkpoint } } },
    (request) => readAs(services, request, "audit", (tx) => signCheckpoint(tx, keyring.receipts)),
  );

  api.get(
    "/ledger/export",
    { schema: { summary: "Download the ledger as CSV", querystring: Filter } },
    async (request, reply) => {
      const { tenantId, tenantSlug, head } = await readAs(services, request, "audit", async (_tx, by) => by);
      const csv = entriesAsCsv(scanEntries(ledger, tenantId, request.query, head.seq));
      return reply
        .type("text/csv; charset=utf-8")
        .header("content-disposition", `attachment; filename="${tenantSlug}-ledger.csv"`)
        .send(Readable.from(csv, { objectMode: false }));
    },
  );
}
