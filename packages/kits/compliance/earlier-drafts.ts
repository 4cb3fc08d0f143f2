import type { CitationView, EarlierDrafts, Structure } from "#api";
import { requestsAbout } from "#approvals";
import { sql, type Tx } from "#db";
import type { Base } from "./authorship.ts";
import { citationsOf } from "./citations/cited.ts";
import { narrativeOf, requireDraft } from "./drafts.ts";
import { currentFiling } from "./filings.ts";
import { placeNarrative } from "./narrative.ts";

const RECENT_DRAFTS = 50;

interface Given {
  period: string;
  narrative?: string | undefined;
  citations?: Pick<CitationView, "id" | "uri" | "quote">[] | undefined;
  amendment_reason?: string | undefined;
  based_on?: string | undefined;
}

/** A draft's text. What is not given comes from the draft that it is based on, or from the filing that it amends. */
export async function startingText(tx: Tx, given: Given): Promise<Pick<Given, "citations"> & { narrative: string }> {
  const id = given.based_on ?? (given.amendment_reason?.trim() && (await currentFiling(tx, given.period))?.draftId);
  if (!id) return { narrative: given.narrative ?? "", citations: given.citations };
  const earlier = await narrativeOf(tx, id);
  const narrative = given.narrative ?? earlier.narrative ?? "";
  const marked = (await citationsOf(tx, id)).filter((citation) => narrative.includes(`[^${citation.id}]`));
  // An empty list would make the ordinary footnotes of an older narrative block it.
  const kept = marked.length > 0 ? marked.map(({ id, uri, quote }) => ({ id, uri, quote })) : undefined;
  return { narrative, citations: given.citations ?? kept };
}

/** A draft that another starts from, with its narrative by section. */
export async function baseOf(tx: Tx, draftId: string, structure: Structure): Promise<Base> {
  const { id, authorId } = await requireDraft(tx, draftId);
  const { narrative } = await narrativeOf(tx, id);
  return { id, authorId, sections: placeNarrative(narrative ?? "", structure).sections };
}

/** What a reviewer holds a draft against: the filing that it amends, and the last attempt since then that was rejected. */
export async function earlierDrafts(tx: Tx, draftId: string): Promise<EarlierDrafts> {
  const { kind, title, period, amends, ledgerSeq } = await requireDraft(tx, draftId);
  const amended = await tx.maybeOne<{ draftId: string }>(sql`select draft_id from tenant.filings where id = ${amends}`);
  const attempts = await tx.all<{ id: string }>(sql`
    select id from tenant.drafts
    where period = ${period} and kind = ${kind} and (title, amends) is not distinct from (${title}::text, ${amends}::uuid)
      and ledger_seq < ${ledgerSeq}
    order by ledger_seq desc limit ${RECENT_DRAFTS}`);
  const ids = attempts.map((attempt) => attempt.id);
  const requests = await requestsAbout(tx, "file_compliance_pack", ["draft", "id"], ids);
  const rejected = ids.find((one) => requests.some(({ about, state }) => about === one && state === "rejected"));
  return { amended: amended?.draftId ?? null, rejected: rejected ?? null };
}
