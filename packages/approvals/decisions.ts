import type { ApprovalStatement, Decision } from "#api";
import { sql, type Tx } from "#db";
import type { Evidence } from "#ledger";

export const DECISION_EVIDENCE: Evidence<"approval.decided"> = {
  type: "approval.decided",
  table: sql`tenant.decisions`,
  facts: sql`jsonb_build_object(
    'approvalId', approval_id, 'memberId', member_id, 'name', name, 'email', email, 'decision', decision,
    'meaning', meaning, 'comment', comment, 'digest', digest, 'signIn', sign_in, 'passkey', passkey,
    'decidedAt', (extract(epoch from decided_at) * 1000)::bigint)`,
};

export function decisionsOf(tx: Tx, approvalId: string): Promise<Decision[]> {
  return tx.all<Decision>(sql`
    select member_id, name, email, decision, meaning, comment, digest, sign_in, passkey, decided_at
    from tenant.decisions where approval_id = ${approvalId} order by ledger_seq`);
}

export function approvedBy(tx: Tx, approvalId: string): Promise<ApprovalStatement["approvers"]> {
  return tx.all(sql`
    select member_id as id, email from tenant.decisions
    where approval_id = ${approvalId} and decision = 'approve' order by ledger_seq`);
}
