import type { LedgerEntry, LedgerEventType } from "#api";
import { digestOf, memberUri } from "#core";
import { sql, type Tx } from "#db";
import { trySigning, type WriteTx } from "#ledger";
import { REQUEST_RECEIPT_TYPE, type RequestReceipt } from "#proof";
import { type Approval, approvalUri, DUAL_CONTROL_RULE } from "./approval.ts";
import { decisionRecords, findingRecords, type SignedRecord } from "./records.ts";

/** The entries that record what came of a request. */
const OUTCOME_TYPES: LedgerEventType[] = [
  "approval.done",
  "approval.failed",
  "approval.unknown",
  "approval.resolved",
  "approval.corrected",
  "approval.answered_late",
];

export const isOutcome = ({ type }: Pick<LedgerEntry, "type">): boolean => OUTCOME_TYPES.some((one) => one === type);

/** How a receipt names decisions or findings. */
export const named = (records: SignedRecord[]): RequestReceipt["decisions"] =>
  records.map(({ seq, facts }) => ({ member: facts.memberId, seq, record: digestOf(facts) }));

/** The numbers of a request's entries, and of the passkey entries of each signer up to their last signature on it. */
export async function ownEntries(tx: Tx, id: string, records: SignedRecord[]): Promise<number[]> {
  const signed = records.filter(({ facts }) => facts.passkey);
  // `offset 0` keeps each lookup on its index, whatever the planner believes of the tenant's size.
  const rows = await tx.all<{ seq: number }>(sql`
    select seq from tenant.ledger where subject = ${approvalUri(id)}
    union
    select entry.seq
    from unnest(${signed.map(({ facts }) => memberUri(facts.memberId))}::text[], ${signed.map(({ seq }) => seq)}::bigint[]) signer (uri, seq),
      lateral (select seq, type from tenant.ledger where subject = signer.uri and seq < signer.seq offset 0) entry
    where entry.type like 'passkey.%'
    order by seq`);
  return rows.map(({ seq }) => seq);
}

type Facts = Pick<Approval, "digest" | "result"> &
  Pick<RequestReceipt, "organisation" | "command" | "title" | "requester" | "rule" | "eligible" | "outcome"> & {
    dualControl: boolean;
  };

/**
 * Signs and stores the receipt for the outcome that `entry` has just recorded, once the request's row is final. Says
 * whether there was a key to sign with.
 */
export async function issueReceipt(tx: WriteTx, id: string, entry: LedgerEntry): Promise<boolean> {
  // A service's answer can be large, and its entry has its digest already.
  const answered = entry.data.result as string | undefined;
  const { digest, result, ...facts } = await tx.one<Facts>(sql`
    select digest, command, title, rule, eligible, state as outcome, case when ${!answered} then result end as result,
      (select name from directory.tenants where id = ${tx.tenantId}) as organisation,
      (select jsonb_build_object('id', m.id, 'name', m.name, 'email', m.email)
        from tenant.members m where m.id = requester_id) as requester,
      rule_name = ${DUAL_CONTROL_RULE} or exists (select from tenant.dual_control) as dual_control
    from tenant.approvals where id = ${id}`);
  const decisions = await decisionRecords(tx, id);
  const findings = await findingRecords(tx, id);
  const receipt: RequestReceipt = {
    ...facts,
    tenant: tx.tenantId,
    request: { id, digest },
    decisions: named(decisions),
    resolutions: named(findings),
    result: answered ?? (result && digestOf(result)),
    entry: { seq: entry.seq, hash: entry.hash },
    entries: await ownEntries(tx, id, [...decisions, ...findings]),
    at: entry.at,
  };
  const jws = await trySigning(tx, REQUEST_RECEIPT_TYPE, receipt);
  if (!jws) return false;
  await tx.run(sql`
    insert into tenant.request_receipts (approval_id, ledger_seq, jws) values (${id}, ${entry.seq}, ${jws})`);
  return true;
}

/** For an outcome that happens inside Postgres: without its receipt, it does not happen. */
export async function requireReceipt(tx: WriteTx, id: string, entry: LedgerEntry): Promise<void> {
  if (!(await issueReceipt(tx, id, entry))) throw new Error(`The receipt of request ${id} could not be signed`);
}

/** The receipt for a request's latest outcome. An earlier one no longer says what came of it. */
export async function findReceipt(tx: Tx, id: string): Promise<string | undefined> {
  const found = await tx.maybeOne<{ jws: string }>(sql`
    select jws from tenant.request_receipts where approval_id = ${id} and ledger_seq = (
      select max(seq) from (select seq, type from tenant.ledger where subject = ${approvalUri(id)} offset 0) own
      where type = any(${OUTCOME_TYPES}))`);
  return found?.jws;
}
