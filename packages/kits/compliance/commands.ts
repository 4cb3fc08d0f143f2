import { z } from "zod";
import { Citations } from "#api";
import type { Command } from "#catalog";
import { MAX_COMMENT_CHARS, MAX_NARRATIVE_CHARS } from "#core";
import { consequentialCommand, writeCommand } from "#invoke";
import type { KitContext } from "../context.ts";
import { assemble } from "./assemble.ts";
import { readCited } from "./citations/cited.ts";
import { draftUri } from "./drafts.ts";
import { startingText } from "./earlier-drafts.ts";
import { file, filingSubject } from "./file.ts";
import { filingUri } from "./filings.ts";
import { period } from "./period.ts";
import { listPinnedDocuments, pins } from "./pins.ts";
import type { Rechecks } from "./recheck.ts";
import { recordCommands } from "./records/commands.ts";
import { setPackStructure } from "./restructure.ts";
import { Finding } from "./verdict.ts";

const assemblePack = (context: KitContext, rechecks: Rechecks): Command =>
  writeCommand({
    name: "assemble_compliance_pack",
    title: "Assemble a compliance pack",
    description:
      "Makes a draft of a quarter's compliance pack from the current documents and your narrative, and reports findings. " +
      "It files nothing. Use it once you have read the documents, and again after any of them changes.",
    input: z.strictObject({
      period: period.meta({ description: "The quarter, such as 2026-Q3.", examples: ["2026-Q3"] }),
      narrative: z
        .string()
        .max(MAX_NARRATIVE_CHARS)
        .optional()
        .describe(
          "Markdown. Each ## heading names a section of compliance://structure. Mark each claim's citation with [^id].",
        ),
      citations: Citations.optional(),
      versions: pins.optional(),
      amendment_reason: z
        .string()
        .max(MAX_COMMENT_CHARS)
        .optional()
        .describe(
          "Only for a period that is already filed: why the filing must be amended. With no narrative, the filed one is kept.",
        ),
      based_on: z
        .string()
        .max(100)
        .optional()
        .describe("The draft whose narrative you edited. Its narrative and citations are kept unless you give others."),
      adopt: z.boolean().optional().describe("For the console alone: a person stands behind the text."),
    }),
    output: z.object({
      draft_id: z.string(),
      digest: z.string().describe("The SHA-256 of the draft's content."),
      uri: z.string(),
      findings: z.array(Finding),
      unplaced_headings: z
        .array(z.string())
        .describe("Headings that name no section. Their text went to the first one."),
    }),
    storedText: ["findings.message", "unplaced_headings"],
    async prepare({ tenantId }, input) {
      const text = await context.ledger.read(tenantId, (tx) => startingText(tx, input));
      return {
        narrative: text.narrative,
        rechecked: await rechecks.of(tenantId, input.period, (tx) => listPinnedDocuments(tx, input.versions)),
        cited: await readCited(context, tenantId, [text.narrative], { ...input, ...text }),
      };
    },
    async run(tx, by, { period, amendment_reason, versions, based_on: basedOn, adopt }, { rechecked, ...text }) {
      const amendmentReason = amendment_reason?.trim() || undefined;
      const assembly = { period, amendmentReason, versions, basedOn, adopt, ...text };
      const { id, digest, findings, unplaced } = await assemble(tx, by, assembly, rechecked);
      return { draft_id: id, digest, uri: draftUri(id), findings, unplaced_headings: unplaced };
    },
  });

const filePack = ({ signer }: KitContext): Command =>
  consequentialCommand({
    name: "file_compliance_pack",
    title: "File a compliance pack",
    description:
      "Puts a draft on the permanent record. Use it only when the user asks to file. The first call files nothing: it " +
      "opens a request, with a link for a reviewer. After a reviewer has approved there, the same call files the draft, once. " +
      "Later calls file nothing, and say that they are repeats.",
    input: z.strictObject({
      draft_id: z.string().max(100).describe("From assemble_compliance_pack."),
    }),
    output: z.object({
      filing_id: z.string(),
      digest: z.string(),
      uri: z.string(),
      approvers: z.array(z.object({ name: z.string(), email: z.string() })),
    }),
    storedText: ["approvers.name"],
    repeatSeconds: "always",
    subject: (tx, by, { draft_id }) => filingSubject(tx, by, draft_id),
    async run(tx, by, { draft_id }, approval) {
      const { id, digest, approvers } = await file(tx, by, draft_id, approval, signer);
      return { filing_id: id, digest, uri: filingUri(id), approvers };
    },
  });

export function complianceCommands(context: KitContext, rechecks: Rechecks): Command[] {
  return [assemblePack(context, rechecks), ...recordCommands(context, rechecks), filePack(context), setPackStructure];
}
