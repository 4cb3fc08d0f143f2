import { z } from "zod";
import { type ApprovalQuery, type ApprovalSummary, type ApprovalView, UNSETTLED_STATES } from "#api";
import { can, idsIn, type Page, type Principal, pageOf, Refusal, readCursor } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { knownPeople } from "#identity";
import { type Approval, reviewUrl, stateIn } from "./approval.ts";
import { ineligibility } from "./decide.ts";
import { decisionsOf } from "./decisions.ts";
import { findApproval, findLastRun } from "./find.ts";
import { awaitsFollowUp, SAME_WORK, succeeds } from "./follow-up.ts";
import { type Listed, listedIn, visibleTo } from "./listing.ts";
import { findReceipt } from "./receipt.ts";
import { findingsOf, resolutionObstacle } from "./resolve.ts";
import { withSummary } from "./summary/requests.ts";
import { resolutionTermsOf, termsOf } from "./terms.ts";

const EARLIER_ATTEMPTS_SHOWN = 20;

export function maySee(viewer: Principal, approval: Pick<Approval, "requesterId">): boolean {
  return can(viewer, "seeRequests") || approval.requesterId === viewer.memberId;
}

type Row = ApprovalSummary & { ledgerSeq: number };

async function summaries(tx: Tx, viewer: Principal, condition: Sql, limit: number): Promise<Row[]> {
  const listed = await tx.all<Listed>(sql`
    select ${listedIn(tx)} from tenant.approvals where ${visibleTo(viewer)} ${condition}
    order by ledger_seq desc limit ${limit}`);
  const rows: Row[] = [];
  for (const row of listed) rows.push(await withSummary(tx, row));
  return rows;
}

/** A condition on `tenant.approvals`: the request acts on the same thing. A call to a service has only its input. */
function sameSubject({ command, definition, request: { subject } }: Approval): Sql {
  if ("provider" in definition || Object.keys(subject).length === 0) return sql`false`;
  const facts = Object.hasOwn(SAME_WORK, command) ? SAME_WORK[command] : undefined;
  if (!facts) return sql`request -> 'subject' = ${subject}::jsonb`;
  return sql`not exists (select from unnest(${facts}::text[]) fact
    where request -> 'subject' -> fact is distinct from ${subject}::jsonb -> fact)`;
}

/**
 * Earlier requests for the command: anyone's of the same input or subject, and then, as far as there is room, the
 * requester's own under the same title.
 */
async function earlierAttempts(tx: Tx, viewer: Principal, approval: Approval): Promise<Row[]> {
  const { ledgerSeq, command, inputDigest, requesterId, title } = approval;
  const earlier = sql`and ledger_seq < ${ledgerSeq} and command = ${command}`;
  const sameMatter = sql`(input_digest = ${inputDigest} or ${sameSubject(approval)})`;
  const alike = await summaries(tx, viewer, sql`${earlier} and ${sameMatter}`, EARLIER_ATTEMPTS_SHOWN);
  const own = sql`${earlier} and not ${sameMatter} and requester_id = ${requesterId} and title = ${title}`;
  return [...alike, ...(await summaries(tx, viewer, own, EARLIER_ATTEMPTS_SHOWN - alike.length))];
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
  const { request, definition, ruleName, rule, result, lateAnswer, closedAt } = approval;
  const terms = await termsOf(tx, approval);
  const findings = await findingsOf(tx, id);
  const resolving = approval.state === "unknown" ? await resolutionTermsOf(tx, approval) : null;
  const lastRun = await findLastRun(tx, approval, ledgerSeq);
  const hasEnded = !UNSETTLED_STATES.includes(approval.state);
  const [followedBy = null] = hasEnded ? await summaries(tx, viewer, sql`and ${succeeds(id)}`, 1) : [];
  const inInbox =
    hasEnded && (await summaries(tx, viewer, sql`and id = ${id} and ${awaitsFollowUp(tx, viewer)}`, 1)).length > 0;
  // Only an admin's change is about members. Any other input could be used to look ids up.
  const named = approval.permission === "administer" ? idsIn(JSON.stringify([request.input, request.subject])) : [];
  // Only the requester sees a service's answer: policy filtered it for them, and may allow the viewer less.
  const seesResult = !("provider" in definition) || viewer.memberId === approval.requesterId;
  return {
    ...summary,
    subject: request.subject,
    request,
    definition,
    ruleName,
    rule,
    result: seesResult ? result : null,
    // A receipt has the answer's digest, against which guesses could be tried. Auditors have that in the ledger.
    receipt: (seesResult || can(viewer, "audit") ? await findReceipt(tx, approval.id) : undefined) ?? null,
    closedAt,
    decisions: await decisionsOf(tx, id),
    lateAnswer,
    resolution: findings.find(({ settles }) => settles) ?? null,
    findings,
    resolving: resolving && { ...resolving, ineligible: resolutionObstacle(viewer, approval, resolving) ?? null },
    alreadyRan: lastRun && maySee(viewer, lastRun) ? { approvalId: lastRun.id, at: lastRun.closedAt as Date } : null,
    earlierAttempts: await earlierAttempts(tx, viewer, approval),
    followedBy,
    inInbox,
    people: named.length > 0 ? await knownPeople(tx, named) : [],
    reviewUrl: reviewUrl(origin, viewer.tenantSlug, id),
    ineligible: ineligibility(viewer, approval, terms) ?? null,
    terms,
  };
}
