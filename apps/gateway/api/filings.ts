import { z } from "zod";
import { listDrafts, listFilings, requireDraft, requireFiling } from "#kits";
import type { Services } from "../services.ts";
import { type Api, ById, Paging, pageSchema, readAs } from "./route.ts";

const DraftSummary = z.object({
  id: z.string(),
  period: z.string(),
  digest: z.string(),
  authorId: z.string(),
  amends: z.string().nullable(),
  createdAt: z.date(),
});

const Draft = DraftSummary.extend({
  content: z.string().describe("Markdown. `digest` is its SHA-256."),
  sources: z.array(z.object({ slug: z.string(), version: z.number(), sha256: z.string(), asOf: z.string() })),
  findings: z.array(
    z.object({ code: z.string(), severity: z.string(), document: z.string().optional(), message: z.string() }),
  ),
  amendmentReason: z.string().nullable(),
});

const Filing = z.object({
  id: z.string(),
  period: z.string(),
  revision: z.number(),
  amends: z.string().nullable(),
  amendmentReason: z.string().nullable(),
  draftId: z.string(),
  digest: z.string(),
  approvalId: z.string(),
  approvers: z.array(z.object({ name: z.string(), email: z.string() })),
  filedBy: z.string(),
  filedAt: z.date(),
});

const FilingWithReceipt = Filing.extend({
  receipt: z.string().nullable().describe("A compact JWS. Null for a filing from a release that signed none."),
});

export function filingRoutes(api: Api, services: Services): void {
  api.get(
    "/drafts",
    {
      schema: {
        summary: "List drafts, newest first",
        querystring: Paging,
        response: { 200: pageSchema(DraftSummary) },
      },
    },
    (request) => readAs(services, request, "read", (tx) => listDrafts(tx, request.query)),
  );

  api.get("/drafts/:id", { schema: { summary: "Read a draft", params: ById, response: { 200: Draft } } }, (request) =>
    readAs(services, request, "read", (tx) => requireDraft(tx, request.params.id)),
  );

  api.get(
    "/filings",
    { schema: { summary: "List filings, newest first", querystring: Paging, response: { 200: pageSchema(Filing) } } },
    (request) => readAs(services, request, "read", (tx) => listFilings(tx, request.query)),
  );

  api.get(
    "/filings/:id",
    {
      schema: { summary: "Read a filing. Its text is its draft's", params: ById, response: { 200: FilingWithReceipt } },
    },
    (request) => readAs(services, request, "read", (tx) => requireFiling(tx, request.params.id)),
  );
}
