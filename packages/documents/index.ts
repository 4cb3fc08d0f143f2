export { type Extracted, extract, type Upload } from "./extract.ts";
export { DocumentTexts } from "./texts.ts";
export {
  currentVersions,
  DOCUMENT_EVIDENCE,
  type DocumentVersion,
  documentUri,
  listVersions,
  readOriginal,
  storeVersion,
} from "./versions.ts";
