export { findQuotations, liveText, nearestPassages, type Span } from "#quotations";
export { decode } from "./decode.ts";
export { extract } from "./extract.ts";
export { declaredFormat, findFormat } from "./formats.ts";
export { passagesIn } from "./passages.ts";
export type { Upload } from "./reader.ts";
export { listReadings, READING_EVIDENCE, storeReading } from "./readings.ts";
export { listReviews, REVIEW_EVIDENCE, storeReview } from "./reviews.ts";
export { type Hit, INDEX_JOB, indexLongText, scoreTexts, searchBlocks, snippetOf } from "./search.ts";
export { isQuestion, searchable, type Term, termsOf } from "./search-terms.ts";
export { withdrawVersions } from "./served.ts";
export { addDays } from "./tables/dates.ts";
export {
  type ByQuarter,
  type Listed,
  ROW_HASH_CHARS,
  type TableCheck,
  type TableReport,
  type Tally,
  uncheckedReport,
} from "./tables/report.ts";
export { storedReports } from "./tables/stored.ts";
export { nameKey, type Table } from "./tables/table.ts";
export { DocumentTexts, readTextSlices, requireTextVersion } from "./texts.ts";
export { extensionOf, isUnread, KEPT_UNREAD } from "./unread.ts";
export {
  currentVersions,
  DOCUMENT_EVIDENCE,
  type DocumentVersion,
  documentUri,
  findVersion,
  listVersions,
  readFile,
  readOriginal,
  requirePinnedVersion,
  requireVersion,
  storeVersion,
} from "./versions.ts";
