import type { ReadingView } from "#api";
import { type Actor, digestOf, sha256 } from "#core";
import { requireStorage, sql, type Tx } from "#db";
import { appendRecord, type Evidence, type WriteTx } from "#ledger";
import { type Extracted, READER_VERSION } from "./reader.ts";
import { indexText } from "./search.ts";
import { ALL_READINGS, SERVED_VERSIONS } from "./served.ts";
import type { TableReport } from "./tables/report.ts";
import type { DocumentVersion } from "./versions.ts";

export const READING_EVIDENCE: Evidence<"document.read_again"> = {
  type: "document.read_again",
  table: sql`tenant.document_readings`,
  isLarge: true,
  facts: sql`jsonb_build_object(
    'slug', slug, 'version', version, 'reading', reading, 'reader', reader, 'textType', text_type,
    'textSha256', text_sha256, 'text', encode(sha256(convert_to(text, 'UTF8')), 'hex'), 'empty', empty,
    'notices', notices, 'tableReport', table_report, 'changed', changed,
    'readAt', (extract(epoch from read_at) * 1000)::bigint)`,
};

export function listReadings(tx: Tx, { slug, version }: DocumentVersion): Promise<ReadingView[]> {
  return tx.all<ReadingView>(sql`
    select reading, reader, text_sha256, notices, read_at from ${ALL_READINGS}
    where slug = ${slug} and version = ${version} order by reading desc`);
}

/** What a report makes a pack say. */
const findingsIn = ({
  settings: _,
  ran,
  passedOver,
  registers = [],
  untallied: _more,
  ...found
}: TableReport): string =>
  digestOf({
    ...found,
    ran: ran.toSorted(),
    passedOver: ran.flatMap((check) => passedOver?.[check].first ?? []),
    controls: registers.flatMap(({ controls }) => controls?.missing.first ?? []),
  });

/** Records a later reader's text beside a version's earlier ones, and says whether it, or anything found in it, differs. */
export async function storeReading(
  tx: WriteTx,
  by: Actor,
  uri: string,
  before: DocumentVersion,
  { text, textType, empty, notices, tableReport }: Extracted,
): Promise<boolean> {
  const { slug, version } = before;
  const { report } = await tx.one<{ report: TableReport }>(
    sql`select table_report as report from ${SERVED_VERSIONS} where slug = ${slug} and version = ${version}`,
  );
  const textSha256 = sha256(text);
  const changed =
    textSha256 !== before.textSha256 ||
    digestOf(notices) !== digestOf(before.notices) ||
    findingsIn(tableReport) !== findingsIn(report);
  const reading = before.reading + 1;
  await requireStorage(tx, "Nothing was read again", Buffer.byteLength(text));
  await appendRecord(
    tx,
    by,
    READING_EVIDENCE,
    { subject: uri, data: { version, reading, reader: READER_VERSION, textSha256, changed } },
    (seq) => sql`
    insert into tenant.document_readings
      (slug, version, reading, reader, text, text_type, text_sha256, empty, notices, table_report, changed, read_at, ledger_seq)
    values (${slug}, ${version}, ${reading}, ${READER_VERSION}, ${text}, ${textType}, ${textSha256}, ${empty},
      ${JSON.stringify(notices)}, ${tableReport}, ${changed}, ${tx.now}, ${seq})`,
  );
  if (textSha256 !== before.textSha256) await indexText(tx, textSha256, text);
  return changed;
}
