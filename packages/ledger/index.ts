export { AccessLog } from "./access-log.ts";
export { CallRecord } from "./access-record.ts";
export { sweepAccessLog } from "./access-retention.ts";
export { countUse, scanCalls, searchCalls, viewCalls } from "./access-search.ts";
export { settleOpenCalls } from "./access-store.ts";
export {
  append,
  appendRecord,
  chainLength,
  committedLength,
  type Evidence,
  isAtHead,
  recall,
  type WriteTx,
} from "./append.ts";
export { type Bus, openBus } from "./bus.ts";
export { FULL_CHECK_JOB, startFullCheck, viewChecks } from "./check-store.ts";
export {
  CHECKPOINT,
  type Checkpoint,
  contradiction,
  openCheckpoints,
  type SignedCheckpoint,
  signCheckpoint,
} from "./checkpoint.ts";
export { Checks } from "./checks.ts";
export { callsAsCsv, csvHeading, csvLines, entriesAsCsv } from "./csv.ts";
export { GENESIS, hashEntry, readPage } from "./entry.ts";
export { Follower } from "./follow.ts";
export { Ledger } from "./ledger.ts";
export { listEntries, scanEntries } from "./list.ts";
export {
  BUNDLE_PATHS,
  CITATIONS_PATH,
  decisionPath,
  documentStem,
  MANIFEST,
  type Manifest,
  PinnedDocument,
  Quotation,
  RECEIPT,
  type Receipt,
  textPath,
} from "./proof-format.ts";
export { openStatement, type Signer, type Statement } from "./signature.ts";
export { checkLink, type Failure, type Records, type SeqRange } from "./verify.ts";
