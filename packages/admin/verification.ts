import type { Verification } from "#api";
import { checkRequestStates, DECISION_EVIDENCE, FINDING_EVIDENCE, RESOLUTION_EVIDENCE } from "#approvals";
import type { Tx } from "#db";
import { DOCUMENT_EVIDENCE } from "#documents";
import { DRAFT_EVIDENCE, FILING_EVIDENCE, STRUCTURE_EVIDENCE } from "#kits";
import { type Checkpoint, verifyLedger } from "#ledger";
import { MOTION_EVIDENCE } from "#motions";

const evidence = [
  DOCUMENT_EVIDENCE,
  DRAFT_EVIDENCE,
  DECISION_EVIDENCE,
  FILING_EVIDENCE,
  STRUCTURE_EVIDENCE,
  RESOLUTION_EVIDENCE,
  FINDING_EVIDENCE,
  MOTION_EVIDENCE,
];

/** Verifies a tenant's ledger, and every kind of record that it vouches for. */
export const verifyRecords = (tx: Tx, checkpoints?: Checkpoint[]): Promise<Verification> =>
  verifyLedger(tx, { evidence, checkStates: checkRequestStates }, checkpoints);
