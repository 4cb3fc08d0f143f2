export { type Extracted, extract, type Upload } from "./extract.ts";
export { Notice } from "./notices.ts";
export type { Listed, Place, TableCheck, TableReport } from "./tables/report.ts";
export { CheckSettings } from "./tables/settings.ts";
export { DocumentTexts } from "./texts.ts";
export {
  currentTableReports,
  currentVersions,
  DOCUMENT_EVIDENCE,
  type DocumentVersion,
  documentUri,
  listVersions,
  readOriginal,
  storeVersion,
} from "./versions.ts";
