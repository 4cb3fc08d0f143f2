import { z } from "zod";
import { type InboxItem, type InboxQuery, UNSETTLED_STATES } from "#api";
import { type Page, type Principal, pageOf, readCursor } from "#core";
import { NOTHING, sql, type Tx } from "#db";
import { stateIn } from "./approval.ts";
import { awaitsFollowUp } from "./follow-up.ts";
import { type Listed, listedIn, visibleTo } from "./listing.ts";
import { findingsOf } from "./resolve.ts";
import { withSummary } from "./summary/requests.ts";
import { type Ruled, resolutionTermsOf, type Terms, termsOf } from "./terms.ts";

type Row = Listed & Ruled & { decided: boolean; fromMotion: boolean };

/** A reviewer who has reported an outcome is asked again only if another found otherwise. */
async function shouldResolve(tx: Tx, { memberId }: Principal, row: Row): Promise<boolean> {
  if (!(await resolutionTermsOf(tx, row)).approvers.includes(memberId)) return false;
  const findings = await findingsOf(tx, row.id);
  const own = findings.find((finding) => finding.memberId === memberId);
  return !own || findings.some(({ outcome }) => outcome !== own.outcome);
}

/** Gives a function from a request to the member's task. Requests that opened alike share one reading of their terms. */
function tasksFor(tx: Tx, by: Principal): (row: Row) => Promise<InboxItem["task"]> {
  const known = new Map<string, Terms>();
  async function mayDecide(row: Row): Promise<boolean> {
    if (row.decided || !row.eligible.includes(by.memberId)) return false;
    const key = JSON.stringify([row.ruleName, row.rule, row.requesterId, row.eligible]);
    const terms = known.get(key) ?? (await termsOf(tx, row));
    known.set(key, terms);
    return terms.approvers.includes(by.memberId);
  }
  return async (row) => {
    switch (row.state) {
      case "pending":
        return (await mayDecide(row)) ? "decide" : null;
      case "approved":
        // A motion runs its own steps.
        return row.requesterId === by.memberId && !row.fromMotion ? "run" : null;
      case "running":
        return null;
      case "unknown":
        return (await shouldResolve(tx, by, row)) ? "resolve" : null;
      default:
        return "follow_up";
    }
  };
}

/** The requests that wait for a member, or those that they may see and that wait for others. Newest first. */
export async function listInbox(
  tx: Tx,
  by: Principal,
  { waitingFor, cursor, limit }: InboxQuery,
): Promise<Page<InboxItem>> {
  const list = `${tx.tenantId}/inbox`;
  const before = readCursor(list, cursor, z.int());
  const unsettled = sql`state = any(${UNSETTLED_STATES}) and ${stateIn(tx)} <> 'expired'`;
  const rows = await tx.all<Row>(sql`
    select ${listedIn(tx)}, rule, rule_name, eligible, requester_id,
      definition ->> 'provider' as provider, request ? 'motion' as from_motion,
      exists (select from tenant.decisions where approval_id = approvals.id and member_id = ${by.memberId}) as decided
    from tenant.approvals
    where ${visibleTo(by)} and (${unsettled} ${waitingFor === "me" ? sql`or ${awaitsFollowUp(tx, by)}` : NOTHING})
      ${before === undefined ? NOTHING : sql`and ledger_seq < ${before}`}
    order by ledger_seq desc limit ${limit + 1}`);
  const { items: candidates, nextCursor } = pageOf(list, rows, limit, (row) => row.ledgerSeq);
  const taskOf = tasksFor(tx, by);
  const items: InboxItem[] = [];
  for (const row of candidates) {
    const task = await taskOf(row);
    if ((task ? "me" : "others") === waitingFor) items.push({ ...(await withSummary(tx, row)), task });
  }
  return { items, nextCursor };
}
