import { digestOf, RECHECK_CACHE_BYTES, Refusal, TenantCache } from "#core";
import type { Tx } from "#db";
import { currentTableReports, extract, readOriginal, type TableReport, uncheckedReport } from "#documents";
import type { Ledger } from "#ledger";
import { type ListedDocument, listDocuments } from "./library.ts";

/** Table reports that were recomputed, keyed by `keyOf` their document. */
export type Rechecked = Map<string, TableReport>;

const keyOf = ({ slug, current, checks = {} }: ListedDocument): string =>
  `${slug} ${current?.version} ${digestOf(checks)}`;

const holdsFor = (report: TableReport | undefined, { checks = {} }: ListedDocument): boolean =>
  report === undefined || digestOf(report.settings) === digestOf(checks);

/** Checks a version's tables again when the tenant's settings are no longer those that it was uploaded under. */
export class Rechecks {
  readonly #cache = new TenantCache<TableReport>({ maxBytes: RECHECK_CACHE_BYTES });

  constructor(private readonly ledger: Ledger) {}

  async #recheck(tenantId: string, { slug, current, checks }: ListedDocument): Promise<TableReport> {
    const { bytes, mediaType } = await this.ledger.read(tenantId, (tx) => readOriginal(tx, slug, current?.version));
    return (await extract(tenantId, { bytes, contentType: mediaType, filename: undefined }, checks)).tableReport;
  }

  /** This may parse files, so it runs before the tenant's lock is taken. */
  async of(tenantId: string): Promise<Rechecked> {
    const outdated = await this.ledger.read(tenantId, async (tx) => {
      const stored = await currentTableReports(tx);
      return (await listDocuments(tx)).documents.filter((document) => !holdsFor(stored.get(document.slug), document));
    });
    const rechecked: Rechecked = new Map();
    for (const document of outdated) {
      const report = await this.#cache
        .fetch(tenantId, keyOf(document), () => this.#recheck(tenantId, document))
        .catch((error: unknown) => {
          if (!(error instanceof Refusal && error.code === "unreadable_document")) throw error;
          return uncheckedReport(document.checks ?? {}, "the file could not be read again within the limits");
        });
      rechecked.set(keyOf(document), report);
    }
    return rechecked;
  }
}

/** The report on each document's current version under its current settings, by slug. */
export async function tableReports(
  tx: Tx,
  documents: ListedDocument[],
  rechecked: Rechecked,
): Promise<Map<string, TableReport>> {
  const reports = await currentTableReports(tx);
  for (const document of documents.filter((each) => !holdsFor(reports.get(each.slug), each))) {
    const report = rechecked.get(keyOf(document));
    if (!report) throw new Refusal("conflict", `The checks on ${document.slug} changed just now. Assemble again.`);
    reports.set(document.slug, report);
  }
  return reports;
}
