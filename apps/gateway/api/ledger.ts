import { z } from "zod";
import { DECISION_EVIDENCE } from "#approvals";
import { DOCUMENT_EVIDENCE } from "#documents";
import { DRAFT_EVIDENCE, FILING_EVIDENCE, STRUCTURE_EVIDENCE } from "#kits";
import { listEntries, verifyLedger } from "#ledger";
import type { Services } from "../services.ts";
import { type Api, Json, Paging, pageSchema, readAs } from "./route.ts";

const EVIDENCE = [DOCUMENT_EVIDENCE, DRAFT_EVIDENCE, DECISION_EVIDENCE, FILING_EVIDENCE, STRUCTURE_EVIDENCE];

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

export function ledgerRoutes(api: Api, services: Services): void {
  api.get(
    "/ledger",
    { schema: { summary: "List the ledger, oldest first", querystring: Paging, response: { 200: pageSchema(Entry) } } },
    (request) => readAs(services, request, "audit", (tx) => listEntries(tx, request.query)),
  );

  api.get(
    "/ledger/verification",
    { schema: { summary: "Recompute the chain and the records that it vouches for", response: { 200: Verification } } },
    (request) => readAs(services, request, "audit", (tx) => verifyLedger(tx, EVIDENCE)),
  );
}
