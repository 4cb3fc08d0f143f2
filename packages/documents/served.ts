import { type Sql, sql } from "#db";
import type { WriteTx } from "#ledger";

/** The newest of each version's later readings, and the ledger's entry for the last that changed anything. */
const LATER_READINGS = sql`(
  select distinct on (slug, version) slug, version, reading, reader, text_type, text_sha256, empty, notices, table_report,
    max(ledger_seq) filter (where changed) over (partition by slug, version) as read_again_seq
  from tenant.document_readings order by slug, version, reading desc)`;

/** The last review or correction of each version's date. */
const LATER_DATES = sql`(
  select distinct on (slug, version) slug, version, kind, as_of, unchanged_since, ledger_seq
  from tenant.document_reviews order by slug, version, ledger_seq desc)`;

/** Every version, as it was last read and last dated. */
export const STORED_VERSIONS: Sql = sql`(
  select slug, version, sha256, media_type, filename, size, uploaded_by, uploaded_at, read_again_seq,
    coalesce(d.as_of, v.as_of) as as_of, coalesce(d.unchanged_since, v.as_of) as unchanged_since, d.ledger_seq as dated_seq,
    v.as_of_assumed and d.kind is null as as_of_assumed, coalesce(d.kind = 'review', false) as reviewed,
    coalesce(r.reading, 1) as reading, coalesce(r.reader, v.reader) as reader, coalesce(r.empty, v.empty) as empty,
    coalesce(r.text_type, v.text_type) as text_type, coalesce(r.text_sha256, v.text_sha256) as text_sha256,
    coalesce(r.notices, v.notices) as notices, coalesce(r.table_report, v.table_report) as table_report
  from tenant.document_versions v left join ${LATER_READINGS} r using (slug, version)
    left join ${LATER_DATES} d using (slug, version)) stored`;

/** The versions that may be read: all but those of deleted documents. Every read by slug selects from this. */
export const SERVED_VERSIONS: Sql = sql`(
  select * from ${STORED_VERSIONS}
  where not exists (select from tenant.document_removals r where r.slug = stored.slug and r.through_version >= stored.version)) served`;

/** Each text that a version has had. */
export const ALL_READINGS: Sql = sql`(
  select slug, version, 1 as reading, reader, text, text_type, text_sha256, notices, uploaded_at as read_at from tenant.document_versions
  union all
  select slug, version, reading, reader, text, text_type, text_sha256, notices, read_at from tenant.document_readings) readings`;

/** Stops serving every version that a slug has now. The rows stay, because the ledger and filed packs name them. */
export async function withdrawVersions(tx: WriteTx, slug: string): Promise<void> {
  await tx.run(sql`
    insert into tenant.document_removals (slug, through_version)
    select slug, max(version) from ${SERVED_VERSIONS} where slug = ${slug} group by slug`);
}
