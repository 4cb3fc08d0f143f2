import { z } from "zod";
import type { EntryFilter, LedgerEntry } from "#api";
import { idsIn, LEDGER_PAGE_SPAN, memberUri, type Page, type PageRequest, pageOf, readCursor } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { readPage, selectEntries } from "./entry.ts";
import type { Ledger } from "./ledger.ts";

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

const orderOf = ({ order }: EntryFilter): Sql => (order === "asc" ? sql`seq` : sql`seq desc`);

function beyond({ order }: EntryFilter, seq: number | undefined): Sql {
  if (seq === undefined) return sql`true`;
  return order === "asc" ? sql`seq > ${seq}` : sql`seq < ${seq}`;
}

export async function listEntries(
  tx: Tx,
  { cursor, limit, ...filter }: PageRequest & EntryFilter,
): Promise<Page<LedgerEntry>> {
  const list = `${tx.tenantId}/ledger${filter.order === "asc" ? "" : "/desc"}`;
  const range = beyond(filter, readCursor(list, cursor, z.int()));
  const entries = await selectEntries(
    tx,
    sql`where ${range} ${conditionOf(filter)} order by ${orderOf(filter)} limit ${limit + 1}`,
  );
  return pageOf(list, entries, limit, (entry) => entry.seq);
}

/** The matching entries up to `lastSeq`, in pages. Each is a read of its own, so a slow reader holds no connection. */
export async function* scanEntries(
  ledger: Ledger,
  tenantId: string,
  filter: EntryFilter,
  lastSeq: number,
  signal?: AbortSignal,
): AsyncGenerator<LedgerEntry[]> {
  const step = filter.order === "asc" ? 1 : -1;
  for (let next = step > 0 ? 1 : lastSeq; next >= 1 && next <= lastSeq; ) {
    const end = next + step * LEDGER_PAGE_SPAN;
    const range = sql`seq between ${Math.min(next, end)} and ${Math.min(Math.max(next, end), lastSeq)}`;
    const condition = sql`${range} ${conditionOf(filter)}`;
    const entries = await ledger.readInTurn(tenantId, (tx) => readPage(tx, condition, orderOf(filter)), signal);
    if (entries.length > 0) yield entries;
    next = (entries.at(-1)?.seq ?? end) + step;
  }
}
