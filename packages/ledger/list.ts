import { z } from "zod";
import type { EntryFilter, LedgerEntry } from "#api";
import { idsIn, memberUri, type Page, type PageRequest, pageOf, readCursor } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { selectEntries } from "./entry.ts";
import type { Ledger } from "./ledger.ts";

const BATCH_ENTRIES = 1_000;

function holdsWord(word: string): Sql {
  // A link that was pasted stands for the id in it.
  const part = (idsIn(word).at(-1) ?? word).toLowerCase();
  const named = sql`from tenant.members where strpos(lower(name || ' ' || email || ' ' || id), ${part}) > 0`;
  return sql`(strpos(lower(type || ' ' || subject), ${part}) > 0
    or actor ->> 'member' in (select id::text ${named}) or subject in (select ${memberUri("")} || id ${named}))`;
}

function conditionOf({ q = "", type, member, subject, from, to }: EntryFilter): Sql {
  const words = q.match(/\S+/g) ?? [];
  return sql`
    ${words.reduce((all, word) => sql`${all} and ${holdsWord(word)}`, NOTHING)}
    ${type ? sql`and starts_with(type || '.', ${type.replace(/\.?$/, ".")})` : NOTHING}
    ${member ? sql`and actor ->> 'member' = ${member.toLowerCase()}` : NOTHING}
    ${subject ? sql`and subject = ${subject}` : NOTHING}
    ${from ? sql`and at >= ${new Date(from)}` : NOTHING}
    ${to ? sql`and at < ${new Date(to)}::timestamptz + interval '24 hours'` : NOTHING}`;
}

function select(tx: Tx, filter: EntryFilter, range: Sql, limit: number): Promise<LedgerEntry[]> {
  const direction = filter.order === "asc" ? sql`asc` : sql`desc`;
  return selectEntries(tx, sql`where ${range} ${conditionOf(filter)} order by seq ${direction} limit ${limit}`);
}

function beyond({ order }: EntryFilter, seq: number | undefined): Sql {
  if (seq === undefined) return sql`true`;
  return order === "asc" ? sql`seq > ${seq}` : sql`seq < ${seq}`;
}

export async function listEntries(
  tx: Tx,
  { cursor, limit, ...filter }: PageRequest & EntryFilter,
): Promise<Page<LedgerEntry>> {
  const list = `${tx.tenantId}/ledger${filter.order === "asc" ? "" : "/desc"}`;
  const entries = await select(tx, filter, beyond(filter, readCursor(list, cursor, z.int())), limit + 1);
  return pageOf(list, entries, limit, (entry) => entry.seq);
}

/** The matching entries up to `lastSeq`, in batches. Each is a read of its own, so a slow reader holds no connection. */
export async function* scanEntries(
  ledger: Ledger,
  tenantId: string,
  filter: EntryFilter,
  lastSeq: number,
): AsyncGenerator<LedgerEntry[]> {
  let entries: LedgerEntry[] = [];
  do {
    const range = sql`seq <= ${lastSeq} and ${beyond(filter, entries.at(-1)?.seq)}`;
    entries = await ledger.read(tenantId, (tx) => select(tx, filter, range, BATCH_ENTRIES));
    if (entries.length > 0) yield entries;
  } while (entries.length === BATCH_ENTRIES);
}
