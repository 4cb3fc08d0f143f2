import { randomUUID } from "node:crypto";
import { type Approval, type Subject, voidWatchers } from "#approvals";
import { type Principal, sha256 } from "#core";
import { sql } from "#db";
import { appendRecord, type Signer, type WriteTx } from "#ledger";
import { draftUri, requireDraft } from "./drafts.ts";
import { currentFiling, FILING_EVIDENCE, type Filing, filingUri, requireFiling } from "./filings.ts";
import { listDocuments } from "./library.ts";
import { obstacleToFiling } from "./obstacle.ts";
import { periodUri } from "./period.ts";
import { asPinnedBy, watchedUri } from "./pins.ts";
import { issueReceipt } from "./proof/receipt.ts";
import { STRUCTURE_URI } from "./structure.ts";

/** What filing this draft would put on record. Refuses a draft that cannot be filed as things stand. */
export async function filingSubject(tx: WriteTx, by: Principal, draftId: string): Promise<Subject> {
  const draft = await requireDraft(tx, draftId);
  const { period, sources } = draft;
  const filed = await currentFiling(tx, period);
  const documents = await asPinnedBy(tx, draft, (await listDocuments(tx)).documents);
  const obstacle = obstacleToFiling(draft, documents, filed?.id);
  if (obstacle) throw obstacle;
  return {
    title: `${filed ? "Amend" : "File"} the compliance pack for ${period}`,
    facts: {
      period,
      // Hashed again here, so that the approval is of the bytes themselves.
      draft: { id: draft.id, uri: draftUri(draft.id), digest: sha256(draft.content), author: draft.authorId },
      documents: sources,
      currentFiling: filed?.id ?? null,
    },
    watches: [periodUri(period), STRUCTURE_URI, ...documents.map(watchedUri)],
    barred: [by.memberId, draft.authorId],
    listsEligible: true,
  };
}

export async function file(
  tx: WriteTx,
  by: Principal,
  draftId: string,
  approval: Approval,
  signer: Signer,
): Promise<Filing> {
  const draft = await requireDraft(tx, draftId);
  const { period, digest } = draft;
  const revision = ((await currentFiling(tx, period))?.revision ?? 0) + 1;
  const id = randomUUID();
  const change = { subject: filingUri(id), data: { period, revision, digest, approval: approval.id } };
  const entry = await appendRecord(
    tx,
    by,
    FILING_EVIDENCE,
    change,
    (seq) => sql`
    insert into tenant.filings (id, period, revision, draft_id, digest, approval_id, filed_by, filed_at, ledger_seq)
    values (${id}, ${period}, ${revision}, ${draftId}, ${digest}, ${approval.id}, ${by.memberId}, ${tx.now}, ${seq})`,
  );
  await issueReceipt(tx, signer, { id, revision, draft, approval, entry });
  await voidWatchers(tx, by, periodUri(period), `${period} was filed under another request, as filing ${id}.`);
  return requireFiling(tx, id);
}
