import type { ResourceFamily, ResourceLink } from "#catalog";
import type { Ledger } from "#ledger";
import { periodFindings } from "../date-findings.ts";
import { checkDocument, findingsOf } from "../findings.ts";
import { listDocuments } from "../library.ts";
import { period as periodSchema, recentPeriods } from "../period.ts";
import { inspections, type Rechecks } from "../recheck.ts";
import { writeBrief } from "./brief.ts";
import { factsOf } from "./facts.ts";

const mimeType = "text/markdown";

export const briefUri = (period: string): string => `compliance://briefs/${period}`;

export const briefLink = (period: string): ResourceLink => ({
  uri: briefUri(period),
  name: `brief-${period}`,
  title: `Brief for ${period}`,
  mimeType,
});

export function briefs(ledger: Ledger, rechecks: Rechecks): ResourceFamily {
  return {
    uriTemplate: briefUri("{period}"),
    name: "compliance-brief",
    title: "Brief for a period",
    description: "A quarter's facts, findings and changes, worked out by code. Read it before any document.",
    listChangedBy: [],
    unlisted: true,
    list: async () => ({ items: recentPeriods(new Date()).map(briefLink), nextCursor: null }),
    async read({ tenantId }, key) {
      const { data: period } = periodSchema.safeParse(key);
      if (!period) return undefined;
      const rechecked = await rechecks.of(tenantId, period);
      const { past } = rechecked;
      return ledger.read(tenantId, async (tx) => {
        const today = new Date().toISOString().slice(0, 10);
        const { structure, documents } = await listDocuments(tx);
        const inspected = await inspections(tx, documents, rechecked);
        const checked = documents.map((document) =>
          checkDocument(document, inspected.get(document.slug), today, past.baseline, period),
        );
        // Changes have a section of their own.
        const findings = [...periodFindings(period, today), ...findingsOf(checked)].filter(
          ({ code }) => code !== "document_changed",
        );
        const facts = factsOf(documents, inspected, past, period, today);
        return {
          mimeType,
          text: writeBrief({ today, structure, documents, findings, facts, past }),
          provenance: { period, today },
        };
      });
    },
    // It changes with the day, of which the ledger says nothing.
    mayWatch: async () => false,
  };
}
