// What reviewers said, in the form whose digest a ledger entry holds.
import { sql, type Tx } from "#db";
import type { Evidence } from "#ledger";
import { DECISION_EVIDENCE } from "./decisions.ts";

// `passkey` is left out when it is null, so that rows from before that column keep their digest.
const FINDING_FACTS = sql`jsonb_build_object(
  'approvalId', approval_id, 'memberId', member_id, 'name', name, 'email', email, 'outcome', outcome,
  'comment', comment, 'at', (extract(epoch from at) * 1000)::bigint)
  || case when passkey is null then '{}' else jsonb_build_object('passkey', passkey) end`;

export const RESOLUTION_EVIDENCE: Evidence<"approval.resolved"> = {
  type: "approval.resolved",
  table: sql`(select * from tenant.resolutions where settles) settling`,
  facts: FINDING_FACTS,
};

export const FINDING_EVIDENCE: Evidence<"approval.outcome_reported"> = {
  type: "approval.outcome_reported",
  table: sql`(select * from tenant.resolutions where not settles) earlier`,
  facts: FINDING_FACTS,
};

export interface SignedRecord<Facts = object> {
  seq: number;
  facts: Facts & { memberId: string; name: string; email: string; comment: string | null; passkey?: object | null };
}

export type DecisionRecord = SignedRecord<{ decidedAt: number }>;
export type FindingRecord = SignedRecord<{ outcome: "done" | "failed"; at: number }>;

export function decisionRecords(tx: Tx, id: string): Promise<DecisionRecord[]> {
  return tx.all(sql`
    select ledger_seq as seq, ${DECISION_EVIDENCE.facts} as facts from ${DECISION_EVIDENCE.table}
    where approval_id = ${id} order by ledger_seq`);
}

/** Once a lost outcome is settled: each reviewer's latest finding that agrees, and last the one that settled it. */
export function findingRecords(tx: Tx, id: string): Promise<FindingRecord[]> {
  const own = sql`tenant.resolutions where approval_id = ${id}`;
  return tx.all(sql`
    select ledger_seq as seq, ${FINDING_FACTS} as facts from ${own}
      and ledger_seq in (select max(ledger_seq) from ${own} group by member_id)
      and outcome = (select outcome from ${own} and settles)
    order by ledger_seq`);
}
