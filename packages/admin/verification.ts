import { checkRequestStates, DECISION_EVIDENCE, FINDING_EVIDENCE, RESOLUTION_EVIDENCE } from "#approvals";
import type { Command } from "#catalog";
import { DOCUMENT_EVIDENCE, READING_EVIDENCE, REVIEW_EVIDENCE } from "#documents";
import { routeCommand } from "#invoke";
import { DRAFT_EVIDENCE, FILING_EVIDENCE, STRUCTURE_EVIDENCE } from "#kits";
import { type Records, startFullCheck, viewChecks } from "#ledger";
import { MOTION_EVIDENCE } from "#motions";

const evidence = [
  DOCUMENT_EVIDENCE,
  READING_EVIDENCE,
  REVIEW_EVIDENCE,
  DRAFT_EVIDENCE,
  DECISION_EVIDENCE,
  FILING_EVIDENCE,
  STRUCTURE_EVIDENCE,
  RESOLUTION_EVIDENCE,
  FINDING_EVIDENCE,
  MOTION_EVIDENCE,
];

/** Every kind of record that a tenant's ledger vouches for. */
export const RECORDS: Records = { evidence, checkStates: checkRequestStates };

export const startCheckCommand: Command = routeCommand(
  "POST /ledger/checks/full",
  "check the ledger",
  (_by, _request, { write }) =>
    write(async (tx) => {
      await startFullCheck(tx);
      return viewChecks(tx);
    }),
);
