import type { z } from "zod";
import type { LedgerEntry, OutcomeFinding, ResolutionInput } from "#api";
import { can, type Principal, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { appendRecord, type WriteTx } from "#ledger";
import { type Approval, approvalUri } from "./approval.ts";
import { findApproval } from "./find.ts";
import { requireFreshSignIn } from "./fresh-sign-in.ts";
import { proveDecision } from "./passkeys.ts";
import { FINDING_EVIDENCE, RESOLUTION_EVIDENCE } from "./records.ts";
import { endLeaseIfDue, resolveAs } from "./states.ts";
import { type ResolutionTerms, resolutionTermsOf } from "./terms.ts";

/** Each reviewer's latest finding, oldest first. `settles` marks the one that completed the quorum. */
export function findingsOf(tx: Tx, id: string): Promise<(OutcomeFinding & { settles: boolean; signed: boolean })[]> {
  return tx.all(sql`
    select member_id, name, email, outcome, comment, at, settles, passkey is not null as signed from tenant.resolutions
    where ledger_seq in (select max(ledger_seq) from tenant.resolutions where approval_id = ${id} group by member_id)
    order by ledger_seq`);
}

/** Why a member may not resolve a request, if they may not. */
export function resolutionObstacle(by: Principal, approval: Approval, terms: ResolutionTerms): string | undefined {
  if (terms.approvers.includes(by.memberId)) return undefined;
  if (by.kind !== "person" || !can(by, "decide")) return "Only a reviewer can resolve.";
  if (by.memberId === approval.requesterId) return "You asked for this, so another person must resolve it.";
  return "Only someone who could approve this request under its rule can resolve it.";
}

/**
 * Records a reviewer's finding on whether a call with a lost outcome took effect. The request's rule says whose
 * findings count, and how many must agree. It runs nothing: after `failed`, the call needs a new approval.
 */
export async function resolve(
  tx: WriteTx,
  by: Principal,
  id: string,
  { outcome, comment, passkey: assertion }: z.infer<typeof ResolutionInput>,
  passkeyOrigin: string,
): Promise<void> {
  requireFreshSignIn(by);
  const approval = await findApproval(tx, id);
  if (!can(by, "decide") && !approval?.eligible.includes(by.memberId))
    throw new Refusal("not_eligible", "Only a reviewer can resolve.");
  if (!approval) throw new Refusal("not_found", "There is no such request.");
  const terms = await resolutionTermsOf(tx, approval);
  const obstacle = resolutionObstacle(by, approval, terms);
  if (obstacle) throw new Refusal("not_eligible", obstacle);
  const { state, digest } = approval;
  if (state !== "unknown") {
    throw new Refusal("approval_not_open", `This request is ${state}, so there is nothing to resolve.`, { state });
  }
  if (terms.requirePasskey && !assertion) {
    throw new Refusal("passkey_required", "The rule asks for your passkey. Resolve at the review link, in a browser.");
  }
  const statement = { approvalId: id, digest, decision: outcome };
  const passkey = assertion && (await proveDecision(tx, by, passkeyOrigin, statement, assertion));

  const agreeing = (await findingsOf(tx, id)).filter(
    (other) =>
      other.memberId !== by.memberId &&
      other.outcome === outcome &&
      terms.approvers.includes(other.memberId) &&
      (other.signed || !terms.requirePasskey),
  );
  const settles = agreeing.length + 1 >= terms.quorum;
  await endLeaseIfDue(tx, id);
  const report = (): Promise<LedgerEntry> =>
    appendRecord(
      tx,
      by,
      settles ? RESOLUTION_EVIDENCE : FINDING_EVIDENCE,
      { subject: approvalUri(id), data: { outcome } },
      (seq) => sql`
    insert into tenant.resolutions (approval_id, member_id, name, email, outcome, comment, passkey, settles, at, ledger_seq)
    values (${id}, ${by.memberId}, ${by.name}, ${by.email}, ${outcome}, ${comment}, ${passkey}, ${settles}, ${tx.now}, ${seq})`,
    );
  await (settles ? resolveAs(tx, id, outcome, report) : report());
}
