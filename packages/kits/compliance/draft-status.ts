import { type DraftStatus, type DraftSummaryView, UNSETTLED_STATES } from "#api";
import { maySee, type RequestAbout, requestsAbout } from "#approvals";
import type { Page, PageRequest, Principal, RefusalCode } from "#core";
import { sql, type Tx } from "#db";
import { listDrafts, requireDraft } from "./drafts.ts";
import { type ListedDocument, listDocuments } from "./library.ts";
import { obstacleToFiling, type Pinned } from "./obstacle.ts";
import { asPinnedBy } from "./pins.ts";

type Facts = Pinned & { id: string; ownFiling: string | null; periodFiling: string | null };

const STATE_FOR: Partial<Record<RefusalCode, DraftStatus["state"]>> = {
  already_filed: "superseded",
  draft_incomplete: "blocked",
  subject_changed: "outdated",
};

/** `requests` are those to file this draft, newest first. */
function statusOf(viewer: Principal, draft: Facts, requests: RequestAbout[], documents: ListedDocument[]): DraftStatus {
  const live = requests.find(({ state }) => state === "done" || UNSETTLED_STATES.includes(state));
  const latest = live ?? requests[0];
  const request = latest && maySee(viewer, latest) ? { id: latest.id, state: latest.state } : null;
  if (draft.ownFiling) return { state: "filed", obstacle: null, filingId: draft.ownFiling, request };
  const refusal = obstacleToFiling(draft, documents, draft.periodFiling ?? undefined);
  if (refusal) {
    const state = STATE_FOR[refusal.code] ?? "blocked";
    const filingId = state === "superseded" ? draft.periodFiling : null;
    return { state, obstacle: String(refusal.details.forPeople), filingId, request };
  }
  const state = live ? "requested" : latest?.state === "rejected" ? "rejected" : "ready";
  return { state, obstacle: null, filingId: null, request };
}

async function statusesOf(tx: Tx, viewer: Principal, ids: string[]): Promise<Map<string, DraftStatus>> {
  const { documents } = await listDocuments(tx);
  const drafts = await tx.all<Facts>(sql`
    select id, kind, period, amends, sources, findings, ledger_seq,
      (select f.id from tenant.filings f where f.draft_id = drafts.id) as own_filing,
      (select f.id from tenant.filings f where f.period = drafts.period and f.kind = 'pack' and drafts.kind = 'pack'
        order by revision desc limit 1) as period_filing
    from tenant.drafts where id = any(${ids})`);
  const requests = await requestsAbout(tx, "file_compliance_pack", ["draft", "id"], ids);
  const byDraft = (id: string): RequestAbout[] => requests.filter(({ about }) => about === id);
  const statuses = new Map<string, DraftStatus>();
  for (const draft of drafts)
    statuses.set(draft.id, statusOf(viewer, draft, byDraft(draft.id), await asPinnedBy(tx, draft, documents)));
  return statuses;
}

export async function draftStatus(tx: Tx, viewer: Principal, draftId: string): Promise<DraftStatus> {
  const { id } = await requireDraft(tx, draftId);
  return (await statusesOf(tx, viewer, [id])).get(id) as DraftStatus;
}

export async function viewDrafts(
  tx: Tx,
  viewer: Principal,
  page: PageRequest,
): Promise<Page<DraftSummaryView & { status: DraftStatus }>> {
  const { items, nextCursor } = await listDrafts(tx, page);
  const statuses = await statusesOf(
    tx,
    viewer,
    items.map(({ id }) => id),
  );
  return { items: items.map((draft) => ({ ...draft, status: statuses.get(draft.id) as DraftStatus })), nextCursor };
}
