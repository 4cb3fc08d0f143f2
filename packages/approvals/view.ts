import { z } from "zod";
import type { ApprovalState, ApprovalSummary, ApprovalView } from "#api";
import { can, type Page, type PageRequest, type Principal, pageOf, Refusal, readCursor } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { type Approval, reviewUrl, stateIn } from "./approval.ts";
import { ineligibility } from "./decide.ts";
import { decisionsOf } from "./decisions.ts";
import { findApproval, findLastRun } from "./find.ts";
import { findingsOf, resolutionObstacle } from "./resolve.ts";
import { resolutionTermsOf, termsOf } from "./terms.ts";

const EARLIER_ATTEMPTS_SHOWN = 20;

export function maySee(viewer: Principal, approval: Approval): boolean {
  return can(viewer, "seeRequests") || approval.requesterId === viewer.memberId;
}

type Row = ApprovalSummary & { ledgerSeq: number };

function summaries(tx: Tx, viewer: Principal, condition: Sql, limit: number): Promise<Row[]> {
  return tx.all<Row>(sql`
    select id, ${stateIn(tx)} as state, command, title, digest, client, reason, created_at, expires_at, ledger_seq,
      request -> 'input' as input,
      (select jsonb_build_object('id', m.id, 'name', m.name, 'email', m.email)
        from tenant.members m where m.id = requester_id) as requester
    from tenant.approvals
    where ${can(viewer, "seeRequests") ? sql`true` : sql`requester_id = ${viewer.memberId}`} ${condition}
    order by ledger_seq desc limit ${limit}`);
}

/** Newest first. */
export async function listApprovals(
  tx: Tx,
  viewer: Principal,
  { state, cursor, limit }: PageRequest & { state?: ApprovalState | undefined },
): Promise<Page<ApprovalSummary>> {
  const list = `${tx.tenantId}/approvals`;
  const before = readCursor(list, cursor, z.int());
  // The test on the stored state can use the index. The test on `stateIn` then accounts for deadlines and leases.
  const stored = [state, ...(state === "expired" ? ["pending", "approved"] : state === "unknown" ? ["running"] : [])];
  const condition = sql`
    ${state ? sql`and state = any(${stored}) and ${stateIn(tx)} = ${state}` : NOTHING}
    ${before === undefined ? NOTHING : sql`and ledger_seq < ${before}`}`;
  return pageOf(list, await summaries(tx, viewer, condition, limit + 1), limit, (row) => row.ledgerSeq);
}

export async function viewApproval(tx: Tx, viewer: Principal, id: string, origin: string): Promise<ApprovalView> {
  const approval = await findApproval(tx, id);
  const [row] = approval ? await summaries(tx, viewer, sql`and id = ${id}`, 1) : [];
  if (!approval || !row) throw new Refusal("not_found", "There is no such request, or it is not yours to see.");
  const { ledgerSeq, ...summary } = row;
  const { request, definition, rule, result, lateAnswer, requesterReason, closedAt } = approval;
  const terms = await termsOf(tx, approval);
  const findings = await findingsOf(tx, id);
  const resolving = approval.state === "unknown" ? await resolutionTermsOf(tx, approval) : null;
  const lastRun = await findLastRun(tx, approval, ledgerSeq);
  const sameMatter = sql`
    and ledger_seq < ${ledgerSeq} and command = ${approval.command}
    and (input_digest = ${approval.inputDigest} or title = ${approval.title})`;
  return {
    ...summary,
    subject: request.subject,
    request,
    definition,
    rule,
    // Only the requester sees a service's answer: policy filtered it for them, and may allow the viewer less.
    result: "provider" in definition && viewer.memberId !== approval.requesterId ? null : result,
    closedAt,
    decisions: await decisionsOf(tx, id),
    lateAnswer,
    requesterReason,
    resolution: findings.find(({ settles }) => settles) ?? null,
    findings,
    resolving: resolving && { ...resolving, ineligible: resolutionObstacle(viewer, approval, resolving) ?? null },
    alreadyRan: lastRun && maySee(viewer, lastRun) ? { approvalId: lastRun.id, at: lastRun.closedAt as Date } : null,
    earlierAttempts: await summaries(tx, viewer, sameMatter, EARLIER_ATTEMPTS_SHOWN),
    reviewUrl: reviewUrl(origin, viewer.tenantSlug, id),
    ineligible: ineligibility(viewer, approval, terms) ?? null,
    terms,
  };
}
