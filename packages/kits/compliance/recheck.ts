import type { Notice } from "#api";
import { digestOf, RECHECK_CACHE_BYTES, Refusal, sha256, TenantCache } from "#core";
import type { Tx } from "#db";
import { currentTableReports, extract, readOriginal, type TableReport, uncheckedReport } from "#documents";
import type { Ledger } from "#ledger";
import { type ListedDocument, listDocuments } from "./library.ts";

/** What today's reader finds in a version, under its document's current settings. */
export interface Inspection {
  report: TableReport;
  notices: Notice[];
  /** Of the text that this reader gives, or null if it could not read the file. */
  textSha256: string | null;
}

/** Inspections that were made afresh, keyed by `keyOf` their document. */
export type Rechecked = Map<string, Inspection>;

const keyOf = ({ slug, current, checks = {} }: ListedDocument): string =>
  `${slug} ${current?.version} ${digestOf(checks)}`;

const holdsFor = (report: TableReport | undefined, { current, checks = {} }: ListedDocument): boolean =>
  report === undefined || (!current?.canReadAgain && digestOf(report.settings) === digestOf(checks));

/** Checks a version again when the tenant's settings, or the reader, are no longer those that it was read with. */
export class Rechecks {
  readonly #cache = new TenantCache<Inspection>({ maxBytes: RECHECK_CACHE_BYTES });

  constructor(private readonly ledger: Ledger) {}

  async #recheck(tenantId: string, { slug, current, checks }: ListedDocument): Promise<Inspection> {
    const { bytes, mediaType } = await this.ledger.read(tenantId, (tx) => readOriginal(tx, slug, current?.version));
    const upload = { bytes, contentType: mediaType, filename: undefined };
    const { tableReport, notices, text } = await extract(tenantId, upload, checks);
    return { report: tableReport, notices, textSha256: sha256(text) };
  }

  /** This may parse files, so it runs before the tenant's lock is taken. */
  async of(tenantId: string): Promise<Rechecked> {
    const outdated = await this.ledger.read(tenantId, async (tx) => {
      const stored = await currentTableReports(tx);
      return (await listDocuments(tx)).documents.filter((document) => !holdsFor(stored.get(document.slug), document));
    });
    const rechecked: Rechecked = new Map();
    for (const document of outdated) {
      const inspection = await this.#cache
        .fetch(tenantId, keyOf(document), () => this.#recheck(tenantId, document))
        .catch((error: unknown) => {
          if (!(error instanceof Refusal && error.code === "unreadable_document")) throw error;
          const report = uncheckedReport(document.checks ?? {}, "the file could not be read again within the limits");
          return { report, notices: document.current?.notices ?? [], textSha256: null };
        });
      rechecked.set(keyOf(document), inspection);
    }
    return rechecked;
  }
}

/** The inspection of each document's current version, by slug. */
export async function inspections(
  tx: Tx,
  documents: ListedDocument[],
  rechecked: Rechecked,
): Promise<Map<string, Inspection>> {
  const reports = await currentTableReports(tx);
  const found = new Map<string, Inspection>();
  for (const document of documents) {
    const { slug, current } = document;
    const report = reports.get(slug);
    if (!current || !report) continue;
    const { notices, textSha256 } = current;
    const inspection = holdsFor(report, document) ? { report, notices, textSha256 } : rechecked.get(keyOf(document));
    if (!inspection) throw new Refusal("conflict", `The checks on ${slug} changed just now. Assemble again.`);
    found.set(slug, inspection);
  }
  return found;
}
