import { type Sql, sql } from "#db";
import type { WriteTx } from "#ledger";

/** The versions that may be read: all but those of deleted documents. Every read by slug selects from this. */
export const SERVED_VERSIONS: Sql = sql`(
  select * from tenant.document_versions v
  where not exists (select from tenant.document_removals r where r.slug = v.slug and r.through_version >= v.version)) served`;

/** Stops serving every version that a slug has now. The rows stay, because the ledger and filed packs name them. */
export async function withdrawVersions(tx: WriteTx, slug: string): Promise<void> {
  await tx.run(sql`
    insert into tenant.document_removals (slug, through_version)
    select slug, max(version) from ${SERVED_VERSIONS} where slug = ${slug} group by slug`);
}
