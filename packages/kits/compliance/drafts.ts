import { z } from "zod";
import type { DraftSummaryView, DraftView } from "#api";
import { isId, type Page, type PageRequest, pageOf, Refusal, readCursor } from "#core";
import { NOTHING, sql, type Tx } from "#db";
import type { Evidence } from "#ledger";
import type { Finding } from "./verdict.ts";

/** A document version that a draft pins. */
export type Source = DraftView["sources"][number];

export interface Draft extends DraftView {
  findings: Finding[];
  ledgerSeq: number;
}

export const draftUri = (id: string): string => `compliance://drafts/${id}`;

export const DRAFT_EVIDENCE: Evidence<"draft.assembled"> = {
  type: "draft.assembled",
  table: sql`tenant.drafts`,
  facts: sql`jsonb_build_object(
    'id', id, 'period', period, 'digest', digest, 'content', encode(sha256(convert_to(content, 'UTF8')), 'hex'),
    'sources', sources, 'findings', findings, 'amends', amends, 'amendmentReason', amendment_reason,
    'authorId', author_id, 'createdAt', (extract(epoch from created_at) * 1000)::bigint)
    || jsonb_strip_nulls(jsonb_build_object(
      'kind', nullif(kind, 'pack'), 'title', title, 'answers', encode(sha256(convert_to(answers::text, 'UTF8')), 'hex'),
      'citations', encode(sha256(convert_to(citations::text, 'UTF8')), 'hex')))`,
};

const SUMMARY = sql`id, kind, title, period, digest, author_id, amends, created_at`;

export async function findDraft(tx: Tx, id: string): Promise<Draft | undefined> {
  if (!isId(id)) return undefined;
  return tx.maybeOne<Draft>(sql`
    select ${SUMMARY}, content, sources, findings, amendment_reason, ledger_seq from tenant.drafts where id = ${id}`);
}

export async function requireDraft(tx: Tx, id: string): Promise<Draft> {
  const draft = await findDraft(tx, id);
  if (!draft)
    throw new Refusal("not_found", "There is no such draft. Use the draft_id that assembling gave.", {
      forPeople: "There is no such draft.",
    });
  return draft;
}

export async function narrativeOf(tx: Tx, draftId: string): Promise<{ narrative: string | null }> {
  const { id } = await requireDraft(tx, draftId);
  return tx.one(sql`select narrative from tenant.drafts where id = ${id}`);
}

/** Newest first. */
export async function listDrafts(tx: Tx, { cursor, limit }: PageRequest): Promise<Page<DraftSummaryView>> {
  const list = `${tx.tenantId}/drafts`;
  const before = readCursor(list, cursor, z.int());
  const drafts = await tx.all<DraftSummaryView & { ledgerSeq: number }>(sql`
    select ${SUMMARY}, ledger_seq from tenant.drafts ${before === undefined ? NOTHING : sql`where ledger_seq < ${before}`}
    order by ledger_seq desc limit ${limit + 1}`);
  return pageOf(list, drafts, limit, (draft) => draft.ledgerSeq);
}
