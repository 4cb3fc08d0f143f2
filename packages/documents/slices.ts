import { type Sql, sql, type Tx } from "#db";
import { ALL_READINGS } from "./served.ts";

const SLICE_BYTES = 256 * 1024;

// Each expression makes Postgres unpack the value once, and not again for each slice.
const WHOLES = {
  bytes: sql`select bytes || ''::bytea as whole from tenant.document_versions`,
  text: sql`select convert_to(text, 'UTF8') as whole from ${ALL_READINGS}`,
};

/** A version's file or text, in slices. As one value, it would be parsed in one turn of the event loop. */
export async function readSlices(tx: Tx, column: keyof typeof WHOLES, which: Sql): Promise<Buffer[]> {
  const rows = await tx.all<{ start: number; slice: Buffer }>(sql`
    select start, substring(whole from start for ${SLICE_BYTES}::int) as slice
    from (${WHOLES[column]} where ${which} limit 1) version,
      generate_series(1, length(whole), ${SLICE_BYTES}::int) start`);
  return rows.sort((a, b) => a.start - b.start).map(({ slice }) => slice);
}
