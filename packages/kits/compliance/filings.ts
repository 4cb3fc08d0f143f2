import { z } from "zod";
import type { FilingView, RecordKind } from "#api";
import { isId, type Page, type PageRequest, pageOf, Refusal, readCursor } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import type { Evidence } from "#ledger";

export interface Filing extends FilingView {
  ledgerSeq: number;
  /** A compact JWS. Null for a filing from a release that signed none. */
  receipt: string | null;
}

export const filingUri = (id: string): string => `compliance://filings/${id}`;

export const FILING_EVIDENCE: Evidence<"filing.filed"> = {
  type: "filing.filed",
  table: sql`tenant.filings`,
  facts: sql`jsonb_build_object(
    'id', id, 'period', period, 'revision', revision, 'draftId', draft_id, 'digest', digest,
    'approvalId', approval_id, 'filedBy', filed_by, 'filedAt', (extract(epoch from filed_at) * 1000)::bigint)
    || jsonb_strip_nulls(jsonb_build_object('kind', nullif(kind, 'pack')))`,
};

function selectFilings(tx: Tx, clauses: Sql): Promise<Filing[]> {
  return tx.all<Filing>(sql`
    select f.id, f.kind, title, f.period, revision, amends, amendment_reason, draft_id, f.digest, approval_id, filed_by, filed_at, f.ledger_seq,
      (select coalesce(jsonb_agg(jsonb_build_object('name', name, 'email', email) order by d.ledger_seq), '[]')
        from tenant.decisions d where d.approval_id = f.approval_id) as approvers,
      (select max(decided_at) from tenant.decisions d where d.approval_id = f.approval_id) as approved_at,
      (select later.id from tenant.filings later join tenant.drafts amending on amending.id = later.draft_id
        where later.period = f.period and amending.amends = f.id) as amended_by,
      (select jws from tenant.receipts where filing_id = f.id) as receipt
    from tenant.filings f join tenant.drafts on drafts.id = draft_id ${clauses}`);
}

export async function findFiling(tx: Tx, id: string): Promise<Filing | undefined> {
  return isId(id) ? (await selectFilings(tx, sql`where f.id = ${id}`))[0] : undefined;
}

export async function requireFiling(tx: Tx, id: string): Promise<Filing> {
  const filing = await findFiling(tx, id);
  if (!filing) throw new Refusal("not_found", "There is no such filing.");
  return filing;
}

/** The pack in force for a period or, if it has none, for the nearest period before it. */
export async function lastFiling(tx: Tx, period: string): Promise<Filing | undefined> {
  return (
    await selectFilings(
      tx,
      sql`where f.kind = 'pack' and f.period <= ${period} order by f.period desc, revision desc limit 1`,
    )
  )[0];
}

export async function currentFiling(tx: Tx, period: string): Promise<Filing | undefined> {
  const filing = await lastFiling(tx, period);
  return filing?.period === period ? filing : undefined;
}

/** Newest first. */
export async function listFilings(
  tx: Tx,
  { cursor, limit, kind = "pack" }: PageRequest & { kind?: RecordKind | "any" | undefined },
): Promise<Page<Filing>> {
  const list = `${tx.tenantId}/filings`;
  const before = readCursor(list, cursor, z.int());
  const where = sql`where ${kind} in (f.kind, 'any') ${before === undefined ? NOTHING : sql`and f.ledger_seq < ${before}`}`;
  const filings = await selectFilings(tx, sql`${where} order by f.ledger_seq desc limit ${limit + 1}`);
  return pageOf(list, filings, limit, (filing) => filing.ledgerSeq);
}
