import type { CheckSettings, Notice } from "#api";
import { digestOf, RECHECK_CACHE_BYTES, Refusal, sha256, TenantCache } from "#core";
import type { Tx } from "#db";
import { extract, isUnread, readOriginal, storedReports, type TableReport, uncheckedReport } from "#documents";
import type { Ledger } from "#ledger";
import { type Past, pastOf, type Wanted } from "./facts/past.ts";
import { type Library, type ListedDocument, listDocuments } from "./library.ts";

/** What today's reader finds in a version, under its document's current settings. */
export interface Inspection {
  report: TableReport;
  notices: Notice[];
  /** Of the text that this reader gives, or null if it could not read the file. */
  textSha256: string | null;
}

/** All that a pack needs which may take parsing. */
export interface Rechecked {
  /** Inspections that were made afresh, keyed by `keyOf` their version. */
  fresh: Map<string, Inspection>;
  past: Past;
}

const keyOf = ({ slug, version, checks = {} }: Wanted): string => `${slug} ${version} ${digestOf(checks)}`;

const wantedOf = (documents: ListedDocument[]): Wanted[] =>
  documents.flatMap(({ slug, current, checks }) => (current ? { slug, version: current.version, checks } : []));

/** Only today's reader counts registers. */
const holdsFor = (report: TableReport, checks: CheckSettings = {}): boolean =>
  report.registers !== undefined && digestOf(report.settings) === digestOf(checks);

const isCurrent = (report: TableReport, { current, checks }: ListedDocument): boolean =>
  !current?.canReadAgain && holdsFor(report, checks);

/** Checks a version again when the tenant's settings, or the reader, are no longer those that it was read with. */
export class Rechecks {
  readonly #cache = new TenantCache<Inspection>({ maxBytes: RECHECK_CACHE_BYTES });

  constructor(private readonly ledger: Ledger) {}

  async #read(tenantId: string, { slug, version, checks }: Wanted): Promise<Inspection> {
    const stored = await this.ledger.read(tenantId, (tx) => readOriginal(tx, slug, version));
    const upload = {
      bytes: stored.bytes,
      contentType: stored.mediaType,
      filename: undefined,
      asEvidence: isUnread(stored),
    };
    const { tableReport, notices, text } = await extract(tenantId, upload, checks);
    return { report: tableReport, notices, textSha256: sha256(text) };
  }

  #recheck(tenantId: string, wanted: Wanted, notices: Notice[] = []): Promise<Inspection> {
    return this.#cache
      .fetch(tenantId, keyOf(wanted), () => this.#read(tenantId, wanted))
      .catch((error: unknown) => {
        if (!(error instanceof Refusal && error.code === "unreadable_document")) throw error;
        const report = uncheckedReport(wanted.checks ?? {}, "the file could not be read again within the limits");
        return { report, notices, textSha256: null };
      });
  }

  /** By slug. A version that is no longer served has none. */
  async #reports(tenantId: string, versions: Wanted[]): Promise<Map<string, TableReport>> {
    const reports = await this.ledger.read(tenantId, (tx) => storedReports(tx, versions));
    for (const wanted of versions) {
      const stored = reports.get(wanted.slug);
      if (stored && !holdsFor(stored, wanted.checks))
        reports.set(wanted.slug, (await this.#recheck(tenantId, wanted)).report);
    }
    return reports;
  }

  /** This may parse files, so it runs before the tenant's lock is taken. `list` gives the versions that will be pinned. */
  async of(tenantId: string, period: string, list: (tx: Tx) => Promise<Library> = listDocuments): Promise<Rechecked> {
    const [documents, reports] = await this.ledger.read(tenantId, async (tx) => {
      const { documents } = await list(tx);
      return [documents, await storedReports(tx, wantedOf(documents))] as const;
    });
    const fresh = new Map<string, Inspection>();
    for (const document of documents) {
      const [wanted] = wantedOf([document]);
      const stored = reports.get(document.slug);
      if (!wanted || !stored || isCurrent(stored, document)) continue;
      const inspection = await this.#recheck(tenantId, wanted, document.current?.notices);
      fresh.set(keyOf(wanted), inspection);
      reports.set(document.slug, inspection.report);
    }
    const past = await pastOf(this.ledger, tenantId, period, {
      documents,
      isRegister: (slug) => Boolean(reports.get(slug)?.registers?.length),
      reportsOf: (versions) => this.#reports(tenantId, versions),
    });
    return { fresh, past };
  }
}

/** The inspection of the version that each document has as `current`, by slug. */
export async function inspections(
  tx: Tx,
  documents: ListedDocument[],
  { fresh }: Rechecked,
): Promise<Map<string, Inspection>> {
  const reports = await storedReports(tx, wantedOf(documents));
  const found = new Map<string, Inspection>();
  for (const document of documents) {
    const { slug, current, checks } = document;
    const report = reports.get(slug);
    if (!current || !report) continue;
    const { notices, textSha256, version } = current;
    const inspection = isCurrent(report, document)
      ? { report, notices, textSha256 }
      : fresh.get(keyOf({ slug, version, checks }));
    if (!inspection) throw new Refusal("conflict", `The checks on ${slug} changed just now. Assemble again.`);
    found.set(slug, inspection);
  }
  return found;
}
