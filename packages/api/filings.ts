import { z } from "zod";
import { ById, operations, Paging, page } from "./operation.ts";

export const DraftSummaryView = z.object({
  id: z.string(),
  period: z.string(),
  digest: z.string(),
  authorId: z.string(),
  amends: z.string().nullable(),
  createdAt: z.date(),
});
export type DraftSummaryView = z.infer<typeof DraftSummaryView>;

export const DraftView = DraftSummaryView.extend({
  content: z.string().describe("Markdown. `digest` is its SHA-256."),
  sources: z.array(z.object({ slug: z.string(), version: z.number(), sha256: z.string(), asOf: z.string() })),
  findings: z.array(
    z.object({ code: z.string(), severity: z.string(), document: z.string().optional(), message: z.string() }),
  ),
  amendmentReason: z.string().nullable(),
});
export type DraftView = z.infer<typeof DraftView>;

export const FilingView = z.object({
  id: z.string(),
  period: z.string(),
  /** 1 for the period's filing, and one more for each amendment. */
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
export type FilingView = z.infer<typeof FilingView>;

export const FILING_OPERATIONS = operations({
  "GET /drafts": { summary: "List drafts, newest first", query: Paging, output: page(DraftSummaryView) },
  "GET /drafts/:id": { summary: "Read a draft", params: ById, output: DraftView },
  "GET /drafts/:id/changes": {
    summary: "The documents whose bytes differ from the last filing before the draft",
    params: ById,
    output: z.object({
      baseline: z.object({ id: z.string(), period: z.string() }).nullable(),
      items: z.array(z.object({ slug: z.string(), from: z.number().nullable(), to: z.number() })),
    }),
  },
  "GET /filings": { summary: "List filings, newest first", query: Paging, output: page(FilingView) },
  "GET /filings/:id": {
    summary: "Read a filing. Its text is its draft's",
    params: ById,
    output: FilingView.extend({
      receipt: z.string().nullable().describe("A compact JWS. Null for a filing from a release that signed none."),
    }),
  },
  "GET /filings/:id/bundle": {
    summary: "Download a filing with its proof, as a zip that verifies offline",
    params: ById,
    output: { file: "application/zip" },
    needs: "audit",
    refusals: ["conflict"],
  },
});
