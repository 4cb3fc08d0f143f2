import { APPROVAL_STATES, type ApprovalState, type LedgerEventType } from "#api";
import { sql, type Tx } from "#db";
import type { Failure } from "#ledger";
import { approvalUri } from "./approval.ts";
import { NEXT_STATES } from "./states.ts";

/** The state of a request after each type of ledger entry. For `approval.resolved`, it is in the entry's data. */
const STATE_AFTER = {
  ...Object.fromEntries(APPROVAL_STATES.map((state) => [`approval.${state}`, state])),
  "approval.opened": "pending",
  "approval.not_sent": "approved",
  "approval.corrected": "done",
} satisfies Partial<Record<LedgerEventType, ApprovalState>>;

const STEPS = [
  "nothing > pending",
  // An effect inside Postgres starts and ends in one transaction, which makes one entry.
  "approved > done",
  ...Object.entries(NEXT_STATES).flatMap(([from, states]) => states.map((to) => `${from} > ${to}`)),
];

/** Checks that each request's ledger entries make only allowed changes, and agree with its stored state and digest. */
export function checkRequestStates(tx: Tx): Promise<Failure | undefined> {
  return tx.maybeOne<Failure>(sql`
    with changes as (
      select seq, subject, data ->> 'digest' as digest,
        case type when 'approval.resolved' then data ->> 'outcome' else ${STATE_AFTER}::jsonb ->> type end as state
      from tenant.ledger where type = any(${[...Object.keys(STATE_AFTER), "approval.resolved"]})
    ), steps as (
      select seq, subject, state, lag(state, 1, 'nothing') over request as before,
        lead(seq) over request is null as is_last, first_value(digest) over request as digest
      from changes window request as (partition by subject order by seq)
    ), requests as (
      select ${approvalUri("")} || id as subject, state, digest, ledger_seq from tenant.approvals
    )
    select seq, format('Entry %s takes %s from %s to %s, which no request may do.', seq, subject, before, state) as reason
      from steps where before || ' > ' || state <> all(${STEPS})
    union all
    select coalesce(last.seq, ledger_seq), case
        when last.seq is null then format('The ledger has no entry for %s.', subject)
        when requests.state is null then format('The request of entry %s (%s) is missing.', seq, subject)
        when requests.state = last.state then format('The digest of %s is not the one that it opened with.', subject)
        else format('%s is %s, but entry %s left it %s.', subject, requests.state, seq, last.state) end
      from requests full join (select * from steps where is_last) last using (subject)
      where (requests.state, requests.digest) is distinct from (last.state, last.digest)
    order by seq limit 1`);
}
