import { z } from "zod";
import { APPROVAL_STATES, SmallProof } from "./approvals.ts";
import { CitationView, ClaimView } from "./citations.ts";
import { ById, operations, Paging, page } from "./operation.ts";

export const RecordKind = z.enum(["pack", "audit-response", "board-pack"]);
export type RecordKind = z.infer<typeof RecordKind>;

const RECORD_NAMES: Record<string, string> = { "audit-response": "Audit response", "board-pack": "Board briefing" };

/** What people call a kind of record. A receipt that names no kind is a pack's. */
export const recordName = (kind = "pack"): string => RECORD_NAMES[kind] ?? "Compliance pack";

/** Such as "Draft for 2026-Q3", which is a pack's, or "Draft for 2026-Q3: Board briefing". */
export const recordTitle = (
  stage: "Draft" | "Filing",
  { kind, title, period }: { kind: RecordKind; title: string | null; period: string },
): string => `${stage} for ${period}${kind === "pack" ? "" : `: ${recordName(kind)}`}${title ? `, ${title}` : ""}`;

const Kinded = { kind: RecordKind, title: z.string().nullable().describe("Only an audit response has one.") };

export const DraftSummaryView = z.object({
  id: z.string(),
  ...Kinded,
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

export const VERSION_PINNED = "version_pinned";

/** The pins of a draft. Its findings name them, because a receipt's list of sources has a fixed form. */
export function pinsOf({ sources, findings }: Pick<DraftView, "sources" | "findings">): Record<string, number> {
  const slugs = new Set(findings.flatMap(({ code, document }) => (code === VERSION_PINNED ? document : [])));
  return Object.fromEntries(sources.flatMap(({ slug, version }) => (slugs.has(slug) ? [[slug, version]] : [])));
}

/** Findings in their own order, but for those that block filing, which come first. */
export const blockingFirst = <T extends { severity: string }>(findings: T[]): T[] =>
  findings.toSorted((one, other) => Number(other.severity === "blocking") - Number(one.severity === "blocking"));

const MAX_ASSUMED_APART = 3;

/** Findings as people read them. Many assumed dates become one line at the end, so that they bury nothing. */
export function forReading<
  T extends { code: string; severity: string; message: string; document?: string | undefined },
>(findings: T[]): T[] {
  const assumed = findings.filter(({ code }) => code === "date_assumed");
  const [first] = assumed;
  if (!first || assumed.length <= MAX_ASSUMED_APART) return blockingFirst(findings);
  const slugs = assumed.map(({ document }) => document).join(", ");
  const message = `${assumed.length} documents have no given date, so the day of their upload is assumed: ${slugs}.`;
  return [...blockingFirst(findings.filter(({ code }) => code !== "date_assumed")), { ...first, message }];
}

/** What has become of a draft, and whether it could be filed now. */
export const DraftStatus = z.object({
  state: z.enum(["ready", "requested", "rejected", "blocked", "outdated", "superseded", "filed"]),
  obstacle: z.string().nullable().describe("Why a blocked, outdated or superseded draft cannot be filed."),
  filingId: z.string().nullable().describe("Its filing or, if it is superseded, the one that its period has."),
  request: z
    .object({ id: z.string(), state: z.enum(APPROVAL_STATES) })
    .nullable()
    .describe("The request to file it that `state` rests on, or else the latest. Null if the caller may not see it."),
});
export type DraftStatus = z.infer<typeof DraftStatus>;

export const FilingView = z.object({
  id: z.string(),
  ...Kinded,
  period: z.string(),
  /** 1 for the period's filing, and one more for each amendment. */
  revision: z.number(),
  amends: z.string().nullable(),
  amendmentReason: z.string().nullable(),
  amendedBy: z.string().nullable().describe("The filing that has taken its place."),
  draftId: z.string(),
  digest: z.string(),
  approvalId: z.string(),
  approvers: z.array(z.object({ name: z.string(), email: z.string() })),
  approvedAt: z.date().describe("When its last approval was given."),
  filedBy: z.string(),
  filedAt: z.date(),
});
export type FilingView = z.infer<typeof FilingView>;

export const EarlierDrafts = z.object({
  amended: z.string().nullable().describe("The draft of the filing that it amends."),
  rejected: z.string().nullable().describe("The last draft before it, for the same filing, that a reviewer rejected."),
});
export type EarlierDrafts = z.infer<typeof EarlierDrafts>;

export const FILING_OPERATIONS = operations({
  "GET /drafts": {
    summary: "List drafts, newest first",
    query: Paging,
    output: page(DraftSummaryView.extend({ status: DraftStatus })),
  },
  "GET /drafts/:id": { summary: "Read a draft", params: ById, output: DraftView },
  "GET /drafts/:id/status": { summary: "Say whether a draft can be filed now", params: ById, output: DraftStatus },
  "GET /drafts/:id/narrative": {
    summary: "Read a draft's narrative as it was given, to start another draft from",
    params: ById,
    output: z.object({ narrative: z.string().nullable().describe("Null for a draft from a release that kept none.") }),
  },
  "GET /drafts/:id/citations": {
    summary: "Read a draft's claims, and the passage that each of its citations was found in",
    params: ById,
    output: z.object({ claims: z.array(ClaimView), citations: z.array(CitationView) }),
  },
  "GET /drafts/:id/earlier": {
    summary: "Name the drafts to compare a draft with",
    params: ById,
    output: EarlierDrafts,
  },
  "GET /drafts/:id/pdf": {
    summary: "Download a draft as a PDF that says it is not approved",
    params: ById,
    output: { file: "application/pdf" },
  },
  "GET /filings/:id/pdf": {
    summary: "Download a filing as a PDF, with who approved it",
    params: ById,
    output: { file: "application/pdf" },
    refusals: ["conflict"],
  },
  "GET /drafts/:id/changes": {
    summary: "The documents whose bytes differ from the last filing before the draft",
    params: ById,
    output: z.object({
      baseline: z.object({ id: z.string(), period: z.string() }).nullable(),
      items: z.array(z.object({ slug: z.string(), from: z.number().nullable(), to: z.number() })),
    }),
  },
  "GET /filings": {
    summary: "List the filings of one kind, newest first",
    query: Paging.extend({ kind: RecordKind.optional().describe("Packs by default.") }),
    output: page(FilingView),
  },
  "GET /filings/:id": {
    summary: "Read a filing. Its text is its draft's",
    params: ById,
    output: FilingView.extend({
      receipt: z.string().nullable().describe("A compact JWS. Null for a filing from a release that signed none."),
    }),
  },
  "GET /filings/:id/bundle": {
    summary: "Download a filing with its proof, as a zip that verifies offline",
    description: "It holds the organisation's whole ledger or, with `proof=inclusion`, only the filing's own entries.",
    params: ById,
    query: SmallProof,
    output: { file: "application/zip" },
    needs: "audit",
    refusals: ["conflict", "in_progress"],
  },
});
