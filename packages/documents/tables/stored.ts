import { sql, type Tx } from "#db";
import { SERVED_VERSIONS } from "../served.ts";
import type { TableReport } from "./report.ts";

/** What the checks found in one version of each of some documents when it was last read, by slug. */
export async function storedReports(
  tx: Tx,
  versions: { slug: string; version: number }[],
): Promise<Map<string, TableReport>> {
  const rows = await tx.all<{ slug: string; tableReport: TableReport }>(sql`
    select slug, table_report from ${SERVED_VERSIONS}
      join unnest(${versions.map(({ slug }) => slug)}::text[], ${versions.map(({ version }) => version)}::int[])
        as wanted (slug, version) using (slug, version)`);
  return new Map(rows.map(({ slug, tableReport }) => [slug, tableReport]));
}
