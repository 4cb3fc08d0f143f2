export {
  BUNDLE_PATHS,
  CHECKPOINT,
  type Checkpoint,
  CITATIONS_PATH,
  checkLink,
  contradiction,
  decisionPath,
  documentStem,
  GENESIS,
  hashEntry,
  MANIFEST,
  type Manifest,
  openStatement,
  PinnedDocument,
  Quotation,
  RECEIPT,
  type Receipt,
  type Statement,
  textPath,
} from "#proof";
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
  type EntryHook,
  type Evidence,
  isAtHead,
  recall,
  type SignHook,
  trySigning,
  type WriteTx,
} from "./append.ts";
export { type BundleContext, bundleFile, jsonFile, zipBundle } from "./bundle/files.ts";
export { ledgerFiles } from "./bundle/ledger-files.ts";
export { howToVerify, ledgerLegend, type ProofKind } from "./bundle/readme.ts";
export type { ZipEntry } from "./bundle/zip.ts";
export { type Bus, openBus } from "./bus.ts";
export { FULL_CHECK_JOB, startFullCheck, viewChecks } from "./check-store.ts";
export {
  openCheckpoints,
  type SignedCheckpoint,
  signCheckpoint,
} from "./checkpoint.ts";
export { Checks } from "./checks.ts";
export { callsAsCsv, csvHeading, csvLines, entriesAsCsv } from "./csv.ts";
export { readPage } from "./entry.ts";
export type { Failure, SeqRange } from "./failure.ts";
export { Follower } from "./follow.ts";
export { Ledger } from "./ledger.ts";
export { listEntries, scanEntries } from "./list.ts";
export { type BundleProof, handOutCheckpoint, proveBundle, proveConsistency } from "./proofs.ts";
export type { Signer } from "./signature.ts";
export { Authority } from "./timestamps/authority.ts";
export { Clock, STAMP_JOB } from "./timestamps/clock.ts";
export { growTree, growTreeIfBehind, onEntryForTree, TREE_JOB } from "./tree/growth.ts";
export type { Records } from "./verify.ts";
