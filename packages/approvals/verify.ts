import { APPROVAL_STATES, type ApprovalState, type LedgerEventType } from "#api";
import { sql, type Tx } from "#db";
import type { Failure, SeqRange } from "#ledger";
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

const TYPES = [...Object.keys(STATE_AFTER), "approval.resolved"];
const URI = approvalUri("");
const REQUEST_URI = `^${URI}[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`;

/**
 * Takes each request that opened or changed in a range. Checks that all its ledger entries make only allowed changes,
 * and agree with its stored state, its digest and who may decide it.
 */
export function checkRequestStates(tx: Tx, { after, upTo }: SeqRange): Promise<Failure | undefined> {
  // `offset 0` keeps each lookup on its index, whatever the planner believes of the tenant's size.
  return tx.maybeOne<Failure>(sql`
    with subjects as (
      select subject from tenant.ledger where seq > ${after} and seq <= ${upTo} and type = any(${TYPES})
      union select ${URI} || id from tenant.approvals where ledger_seq > ${after} and ledger_seq <= ${upTo}
    ), changes as (
      select seq, subject, data ->> 'digest' as digest, data ->> 'eligibleSha256' as eligible,
        case type when 'approval.resolved' then data ->> 'outcome' else ${STATE_AFTER}::jsonb ->> type end as state
      from subjects, lateral (select seq, type, data from tenant.ledger where subject = subjects.subject offset 0) entry
      where type = any(${TYPES})
    ), steps as (
      select seq, subject, state, lag(state, 1, 'nothing') over request as before,
        lead(seq) over request is null as is_last, first_value(digest) over request as digest,
        first_value(eligible) over request as eligible
      from changes window request as (partition by subject order by seq)
    ), requests as (
      select subject, request.* from subjects, lateral (
        select state, digest, ledger_seq, encode(sha256(convert_to(array_to_string(eligible, ','), 'UTF8')), 'hex') as eligible
        from tenant.approvals
        where id = case when subject ~ ${REQUEST_URI} then right(subject, 36)::uuid end offset 0) request
    )
    select seq, format('Entry %s takes %s from %s to %s, which no request may do.', seq, subject, before, state) as reason
      from steps where before || ' > ' || state <> all(${STEPS})
    union all
    select coalesce(last.seq, ledger_seq), case
        when last.seq is null then format('The ledger has no entry for %s.', subject)
        when requests.state is null then format('The request of entry %s (%s) is missing.', seq, subject)
        when requests.state <> last.state then format('%s is %s, but entry %s left it %s.', subject, requests.state, seq, last.state)
        when requests.digest = last.digest then format('Who may decide %s is not what it opened with.', subject)
        else format('The digest of %s is not the one that it opened with.', subject) end
      from requests full join (select * from steps where is_last) last using (subject)
      where (requests.state, requests.digest) is distinct from (last.state, last.digest) or requests.eligible <> last.eligible
    order by seq limit 1`);
}
