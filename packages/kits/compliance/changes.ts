import { sql, type Tx } from "#db";
import { requireDraft, type Source } from "./drafts.ts";

export interface Changes {
  baseline: { id: string; period: string } | null;
  items: { slug: string; from: number | null; to: number }[];
}

/** Compares a draft's documents with those of the last filing at the time it was assembled, as its findings do. */
export async function changesOf(tx: Tx, draftId: string): Promise<Changes> {
  const { period, sources } = await requireDraft(tx, draftId);
  const last = await tx.maybeOne<{ id: string; period: string; sources: Source[] }>(sql`
    select f.id, f.period, d.sources from tenant.filings f join tenant.drafts d on d.id = draft_id
    where f.kind = 'pack' and f.period <= ${period} and f.ledger_seq < (select ledger_seq from tenant.drafts where id = ${draftId})
    order by f.period desc, revision desc limit 1`);
  if (!last) return { baseline: null, items: [] };
  const items = sources.flatMap(({ slug, version, sha256 }) => {
    const filed = last.sources.find((source) => source.slug === slug);
    return filed?.sha256 === sha256 ? [] : { slug, from: filed?.version ?? null, to: version };
  });
  return { baseline: { id: last.id, period: last.period }, items };
}
