import { z } from "zod";
import { type ApprovalQuery, type ApprovalSummary, type ApprovalView, UNSETTLED_STATES } from "#api";
import { can, idsIn, type Page, type Principal, pageOf, Refusal, readCursor } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { knownPeople } from "#identity";
import { type Approval, reviewUrl, stateIn } from "./approval.ts";
import { ineligibility } from "./decide.ts";
import { decisionsOf } from "./decisions.ts";
import { findApproval, findLastRun } from "./find.ts";
import { awaitsFollowUp, succeeds } from "./follow-up.ts";
import { findingsOf, resolutionObstacle } from "./resolve.ts";
import { summaryIn, visibleTo } from "./summary.ts";
import { resolutionTermsOf, termsOf } from "./terms.ts";

const EARLIER_ATTEMPTS_SHOWN = 20;

export function maySee(viewer: Principal, approval: Pick<Approval, "requesterId">): boolean {
  return can(viewer, "seeRequests") || approval.requesterId === viewer.memberId;
}

type Row = ApprovalSummary & { ledgerSeq: number };

function summaries(tx: Tx, viewer: Principal, condition: Sql, limit: number): Promise<Row[]> {
  return tx.all<Row>(sql`
    select ${summaryIn(tx)} from tenant.approvals where ${visibleTo(viewer)} ${condition}
    order by ledger_seq desc limit ${limit}`);
}

/** Newest first. */
export async function listApprovals(
  tx: Tx,
  viewer: Principal,
  { state, command, name, cursor, limit }: ApprovalQuery,
): Promise<Page<ApprovalSummary>> {
  const list = `${tx.tenantId}/approvals`;
  const before = readCursor(list, cursor, z.int());
  // The test on the stored state can use the index. The test on `stateIn` then accounts for deadlines and leases.
  const stored = [state, ...(state === "expired" ? ["pending", "approved"] : state === "unknown" ? ["running"] : [])];
  const condition = sql`
    ${state ? sql`and state = any(${stored}) and ${stateIn(tx)} = ${state}` : NOTHING}
    ${command ? sql`and command = ${command}` : NOTHING}
    ${name ? sql`and request -> 'input' ->> 'name' = ${name}` : NOTHING}
    ${before === undefined ? NOTHING : sql`and ledger_seq < ${before}`}`;
  return pageOf(list, await summaries(tx, viewer, condition, limit + 1), limit, (row) => row.ledgerSeq);
}

export async function viewApproval(tx: Tx, viewer: Principal, id: string, origin: string): Promise<ApprovalView> {
  const approval = await findApproval(tx, id);
  const [row] = approval ? await summaries(tx, viewer, sql`and id = ${id}`, 1) : [];
  if (!approval || !row) throw new Refusal("not_found", "There is no such request, or it is not yours to see.");
  const { ledgerSeq, ...summary } = row;
  const { request, definition, ruleName, rule, result, lateAnswer, requesterReason, closedAt } = approval;
  const terms = await termsOf(tx, approval);
  const findings = await findingsOf(tx, id);
  const resolving = approval.state === "unknown" ? await resolutionTermsOf(tx, approval) : null;
  const lastRun = await findLastRun(tx, approval, ledgerSeq);
  const sameMatter = sql`
    and ledger_seq < ${ledgerSeq} and command = ${approval.command}
    and (input_digest = ${approval.inputDigest} or title = ${approval.title})`;
  const hasEnded = !UNSETTLED_STATES.includes(approval.state);
  const [followedBy = null] = hasEnded ? await summaries(tx, viewer, sql`and ${succeeds(id)}`, 1) : [];
  const inInbox =
    hasEnded && (await summaries(tx, viewer, sql`and id = ${id} and ${awaitsFollowUp(tx, viewer)}`, 1)).length > 0;
  // Only an admin's change is about members. Any other input could be used to look ids up.
  const named = approval.permission === "administer" ? idsIn(JSON.stringify([request.input, request.subject])) : [];
  return {
    ...summary,
    subject: request.subject,
    request,
    definition,
    ruleName,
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
    followedBy,
    inInbox,
    people: named.length > 0 ? await knownPeople(tx, named) : [],
    reviewUrl: reviewUrl(origin, viewer.tenantSlug, id),
    ineligible: ineligibility(viewer, approval, terms) ?? null,
    terms,
  };
}
