import type { NewReview, ReviewView } from "#api";
import { type Principal, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { appendRecord, type Evidence, type WriteTx } from "#ledger";
import { type DocumentVersion, refuseFutureDate } from "./versions.ts";

export const REVIEW_EVIDENCE: Evidence<"document.dated"> = {
  type: "document.dated",
  table: sql`tenant.document_reviews`,
  facts: sql`jsonb_build_object(
    'slug', slug, 'version', version, 'kind', kind, 'asOf', as_of, 'unchangedSince', unchanged_since, 'note', note,
    'memberId', member_id, 'recordedAt', (extract(epoch from recorded_at) * 1000)::bigint)`,
};

/** Newest first. */
export function listReviews(tx: Tx, { slug, version }: DocumentVersion): Promise<ReviewView[]> {
  return tx.all<ReviewView>(sql`
    select r.kind, as_of, note, recorded_at, m.name as member_name
    from tenant.document_reviews r join tenant.members m on m.id = r.member_id
    where slug = ${slug} and version = ${version} order by r.ledger_seq desc`);
}

/** Records a review that found no change, or corrects a date. Gives false if it only repeats the last such record. */
export async function storeReview(
  tx: WriteTx,
  by: Principal,
  uri: string,
  before: DocumentVersion,
  { asOf, note, kind: asked }: NewReview,
): Promise<boolean> {
  refuseFutureDate(tx, asOf);
  const { slug, version } = before;
  const [last] = await listReviews(tx, before);
  if (last?.asOf === asOf && last.note === note && last.kind === (asked ?? last.kind)) return false;
  const kind = asked ?? (asOf < before.asOf ? "correction" : "review");
  if (kind === "review" && asOf < before.asOf && !before.asOfAssumed) {
    const forPeople = `A review cannot be earlier than the version's date, ${before.asOf}. Correct the date instead.`;
    throw new Refusal("invalid_input", `asOf: ${forPeople}`, { field: "asOf", forPeople });
  }
  const since = kind === "review" && before.unchangedSince < asOf ? before.unchangedSince : asOf;
  await appendRecord(
    tx,
    by,
    REVIEW_EVIDENCE,
    { subject: uri, data: { version, kind, asOf, replaces: before.asOf } },
    (seq) => sql`
    insert into tenant.document_reviews (slug, version, kind, as_of, unchanged_since, note, member_id, recorded_at, ledger_seq)
    values (${slug}, ${version}, ${kind}, ${asOf}, ${since}, ${note}, ${by.memberId}, ${tx.now}, ${seq})`,
  );
  return true;
}
