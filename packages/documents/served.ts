import { type Sql, sql } from "#db";
import type { WriteTx } from "#ledger";

/** The newest of each version's later readings, and the ledger's entry for the last that changed anything. */
const LATER_READINGS = sql`(
  select distinct on (slug, version) slug, version, reading, reader, text_type, text_sha256, empty, notices, table_report,
    max(ledger_seq) filter (where changed) over (partition by slug, version) as read_again_seq
  from tenant.document_readings order by slug, version, reading desc)`;

/** Every version, as it was last read. */
export const STORED_VERSIONS: Sql = sql`(
  select slug, version, sha256, media_type, filename, size, as_of, uploaded_by, uploaded_at, read_again_seq,
    coalesce(r.reading, 1) as reading, coalesce(r.reader, v.reader) as reader, coalesce(r.empty, v.empty) as empty,
    coalesce(r.text_type, v.text_type) as text_type, coalesce(r.text_sha256, v.text_sha256) as text_sha256,
    coalesce(r.notices, v.notices) as notices, coalesce(r.table_report, v.table_report) as table_report
  from tenant.document_versions v left join ${LATER_READINGS} r using (slug, version)) stored`;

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
