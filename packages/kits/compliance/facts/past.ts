import type { CheckSettings } from "#api";
import { MAX_TREND_FILINGS } from "#core";
import type { Tx } from "#db";
import type { TableReport } from "#documents";
import type { Ledger } from "#ledger";
import { requireDraft, type Source } from "../drafts.ts";
import { lastFiling } from "../filings.ts";
import type { ListedDocument } from "../library.ts";
import { decisionsIn } from "./actions.ts";

/** A version, and the settings to check it under. */
export interface Wanted {
  slug: string;
  version: number;
  checks?: CheckSettings;
}

export interface FiledPack {
  id: string;
  period: string;
  /** The day on which it was assembled. */
  day: string;
  sources: Source[];
  /** What it decided, as quoted blocks. */
  decisions: string[];
  /** By slug, what today's reader and settings make of the versions that it pinned. */
  reports: Map<string, TableReport>;
}

export interface Past {
  /** What changes are measured against: the period's own filing, or else the last before it. */
  baseline: FiledPack | undefined;
  /** The filings in force for earlier periods, oldest first. */
  earlier: FiledPack[];
}

function periodBefore(period: string): string {
  const [year, quarter] = [Number(period.slice(0, 4)), Number(period.slice(-1))];
  return quarter > 1 ? `${period.slice(0, 6)}${quarter - 1}` : `${String(year - 1).padStart(4, "0")}-Q4`;
}

/** Newest first. */
async function filedUpTo(tx: Tx, period: string): Promise<FiledPack[]> {
  const packs: FiledPack[] = [];
  let filing = await lastFiling(tx, period);
  const most = MAX_TREND_FILINGS + Number(filing?.period === period);
  while (filing && packs.length < most) {
    const { sources, content, createdAt } = await requireDraft(tx, filing.draftId);
    const day = createdAt.toISOString().slice(0, 10);
    packs.push({
      id: filing.id,
      period: filing.period,
      day,
      sources,
      decisions: decisionsIn(content),
      reports: new Map(),
    });
    filing = await lastFiling(tx, periodBefore(filing.period));
  }
  return packs;
}

interface Reader {
  documents: ListedDocument[];
  isRegister(slug: string): boolean;
  reportsOf(versions: Wanted[]): Promise<Map<string, TableReport>>;
}

/** This may parse files, so it runs before the tenant's lock is taken. */
export async function pastOf(
  ledger: Ledger,
  tenantId: string,
  period: string,
  { documents, isRegister, reportsOf }: Reader,
): Promise<Past> {
  const packs = await ledger.read(tenantId, (tx) => filedUpTo(tx, period));
  for (const pack of packs) {
    // All of the baseline is read, since a register may have been emptied since.
    const read = documents.filter(({ slug }) => pack === packs[0] || isRegister(slug));
    pack.reports = await reportsOf(
      read.flatMap(({ slug, checks }) => {
        const source = pack.sources.find((each) => each.slug === slug);
        return source ? { slug, version: source.version, checks } : [];
      }),
    );
  }
  return { baseline: packs[0], earlier: packs.filter((pack) => pack.period !== period).reverse() };
}
