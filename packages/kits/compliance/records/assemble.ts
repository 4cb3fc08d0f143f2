import { type AuditAnswer, blockingFirst, type Citation } from "#api";
import type { Principal } from "#core";
import type { Tx } from "#db";
import { tenantById } from "#identity";
import type { WriteTx } from "#ledger";
import { type Authorship, attribute, labelsOf, storeAuthorship } from "../authorship.ts";
import { type Cited, checkClaims } from "../citations/check.ts";
import { requireSameTexts, slugIn } from "../citations/locate.ts";
import { periodFindings } from "../date-findings.ts";
import { requireDraft } from "../drafts.ts";
import { factsOf } from "../facts/facts.ts";
import { figuresIn } from "../facts/figures.ts";
import { printFacts } from "../facts/print.ts";
import { checkDocument, findingsOf } from "../findings.ts";
import type { Library } from "../library.ts";
import { listPinnedDocuments, type Pins } from "../pins.ts";
import { inspections, type Rechecked } from "../recheck.ts";
import type { Finding } from "../verdict.ts";
import { formerNames, renderRecord, textsOf } from "./render.ts";
import { answersOf, storeRecord } from "./store.ts";

export interface RecordInput {
  kind: "audit-response" | "board-pack";
  period: string;
  title?: string;
  narrative?: string;
  answers?: AuditAnswer[];
  citations?: Citation[] | undefined;
  versions?: Pins | undefined;
  based_on?: string | undefined;
  adopt?: boolean | undefined;
}

/** A briefing rests on all the documents. Answers rest only on those that they cite, since their bundle goes outside. */
export async function evidenceFor(
  tx: Tx,
  { kind, citations, versions }: RecordInput,
): Promise<Library & { all: Library["documents"] }> {
  const { structure, documents: all } = await listPinnedDocuments(tx, versions);
  const cited = new Set(citations?.map(({ uri }) => slugIn(uri)));
  return {
    structure,
    all,
    documents: all.filter(({ slug, current }) => kind === "board-pack" || (current && cited.has(slug))),
  };
}

function unanswered(answers: AuditAnswer[] = []): Finding[] {
  const open = answers.flatMap(({ ref, answer }, index) => (answer.trim() ? [] : (ref ?? String(index + 1))));
  const message = `These questions have no answer: ${open.join(", ")}.`;
  return open.length > 0 ? [{ code: "unanswered", severity: "warning", message }] : [];
}

/** Makes a draft of an audit response or a board briefing. Only a broken citation blocks it. */
export async function assembleRecord(
  tx: WriteTx,
  by: Principal,
  input: RecordInput,
  { rechecked, cited, reused }: { rechecked: Rechecked; cited: Cited; reused: Authorship[string][] },
): Promise<{ id: string; digest: string; findings: Finding[] }> {
  const { period } = input;
  const { citations = [] } = cited;
  const { documents, all } = await evidenceFor(tx, input);
  requireSameTexts(citations, all);
  const today = tx.now.toISOString().slice(0, 10);
  const inspected = await inspections(tx, documents, rechecked);
  const checked = documents.map((one) => checkDocument(one, inspected.get(one.slug), today, undefined, period));
  const facts = factsOf(documents, inspected, rechecked.past, period, today);
  const findings = blockingFirst([
    ...periodFindings(period, today),
    ...unanswered(input.answers),
    ...checkClaims(cited, all, [period, today, ...figuresIn(facts)]),
    ...findingsOf(checked).map(
      (found): Finding => (found.severity === "blocking" ? { ...found, severity: "warning" } : found),
    ),
  ]);
  const earlier = input.based_on ? await requireDraft(tx, input.based_on) : undefined;
  const names =
    input.answers && earlier?.kind === "audit-response"
      ? formerNames(input.answers, (await answersOf(tx, earlier.id)).answers)
      : undefined;
  const base = earlier && { id: earlier.id, authorId: earlier.authorId, sections: new Map(), formerNames: names };
  const hands = await attribute(tx, by, { period, sections: textsOf(input), base, adopt: input.adopt, reused });
  const { name: organisation } = await tenantById(tx, tx.tenantId);
  const printed = facts.registers.length > 0 ? printFacts(facts) : [];
  const content = renderRecord({
    ...input,
    organisation,
    author: by,
    authorship: labelsOf(hands),
    today,
    checked,
    facts: printed,
    findings,
    citations,
  });
  const sources = documents.flatMap(({ slug, current }) =>
    current ? [{ slug, version: current.version, sha256: current.sha256, asOf: current.asOf }] : [],
  );
  const { id, digest } = await storeRecord(tx, by, { ...input, content, sources, findings, cited });
  await storeAuthorship(tx, id, hands);
  return { id, digest, findings };
}
