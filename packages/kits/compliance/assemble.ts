import { randomUUID } from "node:crypto";
import { blockingFirst } from "#api";
import { type Principal, Refusal, sha256 } from "#core";
import { requireStorage, sql } from "#db";
import { tenantById } from "#identity";
import { appendRecord, type WriteTx } from "#ledger";
import { attribute, describeHands, handOf, labelsOf, storeAuthorship } from "./authorship.ts";
import { type Cited, checkClaims } from "./citations/check.ts";
import { storedCitations } from "./citations/cited.ts";
import { requireSameTexts } from "./citations/locate.ts";
import { periodFindings } from "./date-findings.ts";
import { DRAFT_EVIDENCE, draftUri, requireDraft, type Source } from "./drafts.ts";
import { baseOf } from "./earlier-drafts.ts";
import { openActions } from "./facts/actions.ts";
import { factsOf } from "./facts/facts.ts";
import { figuresIn } from "./facts/figures.ts";
import { printFacts } from "./facts/print.ts";
import { lastFiling } from "./filings.ts";
import { checkDocument, findingsOf } from "./findings.ts";
import { placeNarrative } from "./narrative.ts";
import { listPinnedDocuments, type Pins } from "./pins.ts";
import { inspections, type Rechecked } from "./recheck.ts";
import { renderPack } from "./render.ts";
import type { Finding } from "./verdict.ts";

export interface Assembly {
  period: string;
  narrative: string;
  amendmentReason: string | undefined;
  versions?: Pins | undefined;
  cited: Cited;
  /** The draft whose text was edited. For an amendment it is the filed one by default. */
  basedOn?: string | undefined;
  adopt?: boolean | undefined;
}

export interface Assembled {
  id: string;
  digest: string;
  findings: Finding[];
  unplaced: string[];
}

/** Pins the current document versions in a new, immutable draft. Files nothing. */
export async function assemble(
  tx: WriteTx,
  by: Principal,
  { period, narrative, amendmentReason, versions, cited, basedOn, adopt }: Assembly,
  rechecked: Rechecked,
): Promise<Assembled> {
  const last = await lastFiling(tx, period);
  const filed = last?.period === period ? last : undefined;
  if (amendmentReason && !filed) {
    throw new Refusal("invalid_input", `amendment_reason: ${period} has no filing to amend. Leave it out.`, {
      forPeople: `${period} has no filing to amend.`,
    });
  }
  const amendment =
    filed && amendmentReason
      ? { filingId: filed.id, reason: amendmentReason, authorship: describeHands([handOf(by)]) }
      : undefined;
  const baseline = last && { ...last, sources: (await requireDraft(tx, last.draftId)).sources };

  const { structure, documents } = await listPinnedDocuments(tx, versions);
  const today = tx.now.toISOString().slice(0, 10);
  const inspected = await inspections(tx, documents, rechecked);
  const checked = documents.map((document) =>
    checkDocument(document, inspected.get(document.slug), today, baseline, period),
  );
  const facts = factsOf(documents, inspected, rechecked.past, period, today);
  const { citations = [] } = cited;
  requireSameTexts(citations, documents);
  const known = [period, today, baseline?.period ?? "", ...figuresIn(facts)];
  const textFindings = checkClaims(cited, documents, known);
  const findings = blockingFirst([...periodFindings(period, today), ...findingsOf(checked), ...textFindings]);
  if (filed && !amendment) {
    const message = `${period} already has a filing. To amend it, assemble again with an amendment_reason.`;
    findings.unshift({ code: "already_filed", severity: "blocking", message });
  }
  const sources = documents.flatMap(({ slug, current }): Source[] =>
    current ? [{ slug, version: current.version, sha256: current.sha256, asOf: current.asOf }] : [],
  );

  const { sections, unplaced } = placeNarrative(narrative, structure);
  const baseId = basedOn ?? (amendment && filed?.draftId);
  const base = baseId ? await baseOf(tx, baseId, structure) : undefined;
  const authorship = await attribute(tx, by, { period, sections, base, adopt });
  const { name: organisation } = await tenantById(tx, tx.tenantId);
  const content = renderPack({
    organisation,
    period,
    author: by,
    today,
    structure,
    checked,
    baseline,
    narrative: sections,
    facts: printFacts(facts),
    openActions: openActions(rechecked.past),
    authorship: labelsOf(authorship),
    amendment,
    citations,
    textFindings,
  });
  await requireStorage(tx, "No draft was made", Buffer.byteLength(content));
  const id = randomUUID();
  const digest = sha256(content);
  await appendRecord(
    tx,
    by,
    DRAFT_EVIDENCE,
    { subject: draftUri(id), data: { period, digest } },
    (seq) => sql`
    insert into tenant.drafts
      (id, period, narrative, citations, content, digest, sources, findings, amends, amendment_reason, author_id, created_at, ledger_seq)
    values (${id}, ${period}, ${narrative}, ${storedCitations(cited)}, ${content}, ${digest}, ${JSON.stringify(sources)}, ${JSON.stringify(findings)},
      ${amendment?.filingId}, ${amendment?.reason}, ${by.memberId}, ${tx.now}, ${seq})`,
  );
  await storeAuthorship(tx, id, authorship);
  return { id, digest, findings, unplaced };
}
