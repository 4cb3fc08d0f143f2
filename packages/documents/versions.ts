import { z } from "zod";
import type { VersionView } from "#api";
import { type Actor, type Page, type PageRequest, pageOf, Refusal, readCursor, sha256 } from "#core";
import { NOTHING, requireStorage, type Sql, sql, type Tx } from "#db";
import { appendRecord, type Evidence, type WriteTx } from "#ledger";
import { type Extracted, READER_VERSION, type Upload } from "./reader.ts";
import { indexText } from "./search.ts";
import { SERVED_VERSIONS, STORED_VERSIONS } from "./served.ts";
import { readSlices } from "./slices.ts";

export interface DocumentVersion extends VersionView {
  slug: string;
  textType: string;
  textSha256: string;
  /** The ledger's entry for the last time that it was read again, with another result. */
  readAgainSeq: number | null;
  /** The ledger's entry for the last review or correction of its date. */
  datedSeq: number | null;
}

export interface NewVersion {
  slug: string;
  /** Where hosts read it. */
  uri: string;
  upload: Upload;
  extracted: Extracted;
  asOf: string | undefined;
}

export const documentUri = (slug: string): string => `compliance://documents/${slug}`;

export const DOCUMENT_EVIDENCE: Evidence<"document.uploaded"> = {
  type: "document.uploaded",
  table: sql`tenant.document_versions`,
  isLarge: true,
  // Only an assumed date adds a key, so that the records of earlier releases keep their digests.
  facts: sql`(jsonb_build_object(
    'slug', slug, 'version', version, 'sha256', sha256, 'bytes', encode(sha256(bytes), 'hex'), 'size', size,
    'mediaType', media_type, 'filename', filename, 'textType', text_type, 'textSha256', text_sha256,
    'text', encode(sha256(convert_to(text, 'UTF8')), 'hex'), 'empty', empty, 'asOf', as_of,
    'notices', notices, 'tableReport', table_report,
    'uploadedBy', uploaded_by, 'uploadedAt', (extract(epoch from uploaded_at) * 1000)::bigint)
    || case when as_of_assumed then '{"asOfAssumed": true}' else '{}' end::jsonb)`,
};

const INSERTED = sql`
  slug, version, sha256, media_type, filename, size, text_type, text_sha256, empty, notices, as_of, uploaded_by,
  uploaded_at, reader, as_of_assumed`;

const COLUMNS = sql`
  ${INSERTED}, reading, read_again_seq, unchanged_since, reviewed, dated_seq, reader < ${READER_VERSION} as can_read_again`;

/** The newest version of each document, or of one. */
export function currentVersions(tx: Tx, slug?: string): Promise<DocumentVersion[]> {
  return tx.all<DocumentVersion>(sql`
    select distinct on (slug) ${COLUMNS} from ${SERVED_VERSIONS}
    ${slug === undefined ? NOTHING : sql`where slug = ${slug}`} order by slug, version desc`);
}

export async function listVersions(
  tx: Tx,
  slug: string,
  { cursor, limit }: PageRequest,
): Promise<Page<DocumentVersion>> {
  const list = `${tx.tenantId}/documents/${slug}`;
  const before = readCursor(list, cursor, z.int32());
  const versions = await tx.all<DocumentVersion>(sql`
    select ${COLUMNS} from ${SERVED_VERSIONS}
    where slug = ${slug} ${before === undefined ? NOTHING : sql`and version < ${before}`}
    order by version desc limit ${limit + 1}`);
  return pageOf(list, versions, limit, ({ version }) => version);
}

async function versionAmong(tx: Tx, versions: Sql, slug: string, version?: number): Promise<DocumentVersion> {
  const found = await tx.maybeOne<DocumentVersion>(sql`
    select ${COLUMNS} from ${versions}
    where slug = ${slug} ${version === undefined ? NOTHING : sql`and version = ${version}`} order by version desc limit 1`);
  if (!found) throw new Refusal("not_found", "There is no such document, or no such version of it.");
  return found;
}

export const findVersion = (tx: Tx, slug: string, version: number): Promise<DocumentVersion | undefined> =>
  tx.maybeOne(sql`select ${COLUMNS} from ${SERVED_VERSIONS} where slug = ${slug} and version = ${version}`);

/** One version, or the current one. */
export const requireVersion = (tx: Tx, slug: string, version?: number): Promise<DocumentVersion> =>
  versionAmong(tx, SERVED_VERSIONS, slug, version);

/** For the proof of a filed pack, which needs the version that it pinned even after the document was deleted. */
export const requirePinnedVersion = (tx: Tx, slug: string, version: number): Promise<DocumentVersion> =>
  versionAmong(tx, STORED_VERSIONS, slug, version);

/** The file that was uploaded, in slices. */
export const readFile = (tx: Tx, { slug, version }: DocumentVersion): Promise<Buffer[]> =>
  readSlices(tx, "bytes", sql`slug = ${slug} and version = ${version}`);

export async function readOriginal(
  tx: Tx,
  slug: string,
  version?: number,
): Promise<DocumentVersion & { bytes: Buffer }> {
  const found = await requireVersion(tx, slug, version);
  return { ...found, bytes: Buffer.concat(await readFile(tx, found)) };
}

export function refuseFutureDate(tx: WriteTx, asOf: string): void {
  // Allow 14 hours, because in the earliest time zone it is already tomorrow.
  if (Date.parse(asOf) <= tx.now.getTime() + 14 * 3_600_000) return;
  const forPeople = "This date is in the future. Give today's, or an earlier one.";
  throw new Refusal("invalid_input", `asOf: ${asOf} is in the future.`, { field: "asOf", forPeople });
}

/** Adds a version, unless the bytes are the current version's: then nothing changes, not even the as-of date. */
export async function storeVersion(
  tx: WriteTx,
  by: Actor,
  { slug, uri, upload, extracted, asOf }: NewVersion,
): Promise<DocumentVersion & { created: boolean }> {
  if (asOf) refuseFutureDate(tx, asOf);
  const [current] = await currentVersions(tx, slug);
  const hash = sha256(upload.bytes);
  const textSha256 = sha256(extracted.text);
  const same = current?.sha256 === hash ? current : undefined;
  // The one exception: the same bytes under a corrected charset, which gives hosts another text.
  const reread = same && same.mediaType !== extracted.mediaType && same.textSha256 !== textSha256;
  if (same && !reread) return { ...same, created: false };

  // A deleted document's numbers are never used again, since the ledger names them.
  const { last } = await tx.one<{ last: number }>(
    sql`select coalesce(max(version), 0) as last from tenant.document_versions where slug = ${slug}`,
  );
  const given = same && !same.asOfAssumed ? same.asOf : asOf;
  const date = given ?? same?.asOf ?? tx.now.toISOString().slice(0, 10);
  const stored: DocumentVersion = {
    slug,
    version: last + 1,
    sha256: hash,
    mediaType: extracted.mediaType,
    filename: upload.filename ?? null,
    size: upload.bytes.length,
    textType: extracted.textType,
    textSha256,
    empty: extracted.empty,
    notices: extracted.notices,
    asOf: date,
    asOfAssumed: given === undefined,
    unchangedSince: date,
    reviewed: false,
    datedSeq: null,
    uploadedBy: "memberId" in by ? by.memberId : null,
    uploadedAt: tx.now,
    reader: READER_VERSION,
    reading: 1,
    readAgainSeq: null,
    canReadAgain: false,
  };
  await requireStorage(tx, "Nothing was uploaded", stored.size + Buffer.byteLength(extracted.text ?? ""));
  const change = { subject: uri, data: { version: stored.version, sha256: hash } };
  await appendRecord(
    tx,
    by,
    DOCUMENT_EVIDENCE,
    change,
    (seq) => sql`
    insert into tenant.document_versions (${INSERTED}, bytes, text, table_report, ledger_seq)
    values (${slug}, ${stored.version}, ${hash}, ${stored.mediaType}, ${stored.filename}, ${stored.size},
      ${stored.textType}, ${stored.textSha256}, ${stored.empty}, ${JSON.stringify(stored.notices)}, ${stored.asOf},
      ${stored.uploadedBy}, ${tx.now}, ${READER_VERSION}, ${stored.asOfAssumed}, ${upload.bytes}, ${extracted.text},
      ${extracted.tableReport}, ${seq})`,
  );
  await indexText(tx, textSha256, extracted.text);
  return { ...stored, created: true };
}
