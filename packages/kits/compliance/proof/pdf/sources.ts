import { decodeJwt } from "jose";
import { decisionRecords } from "#approvals";
import { Refusal } from "#core";
import type { Tx } from "#db";
import { RECEIPT } from "#ledger";
import { requireDraft } from "../../drafts.ts";
import { requireFiling } from "../../filings.ts";
import type { PrintedPack } from "./layout.ts";

export async function printedDraft(tx: Tx, id: string): Promise<PrintedPack> {
  const { content, period, digest, createdAt } = await requireDraft(tx, id);
  return { pack: content, draft: { id, period, digest, createdAt: createdAt.toISOString() } };
}

export async function printedFiling(tx: Tx, id: string): Promise<PrintedPack> {
  const { receipt, draftId, approvalId, amendedBy } = await requireFiling(tx, id);
  if (!receipt) throw new Refusal("conflict", "This filing has no receipt. Download its draft's PDF instead.");
  return {
    pack: (await requireDraft(tx, draftId)).content,
    receipt: RECEIPT.payload.parse(decodeJwt(receipt)),
    approvers: (await decisionRecords(tx, approvalId)).map(({ facts }) => facts),
    amendedBy,
  };
}
