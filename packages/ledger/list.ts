import { z } from "zod";
import { type Page, type PageRequest, pageOf, readCursor } from "#core";
import { sql, type Tx } from "#db";
import { type Entry, selectEntries } from "./entry.ts";

/** The ledger from its first entry on. */
export async function listEntries(tx: Tx, { cursor, limit }: PageRequest): Promise<Page<Entry>> {
  const list = `${tx.tenantId}/ledger`;
  const after = readCursor(list, cursor, z.int()) ?? 0;
  const entries = await selectEntries(tx, sql`where seq > ${after} order by seq limit ${limit + 1}`);
  return pageOf(list, entries, limit, (entry) => entry.seq);
}
