import { randomUUID } from "node:crypto";
import { recordName } from "#api";
import { type Approval, type Subject, voidWatchers } from "#approvals";
import { type Principal, sha256 } from "#core";
import { sql } from "#db";
import { appendRecord, type Signer, type WriteTx } from "#ledger";
import { writersOf } from "./authorship.ts";
import { draftUri, requireDraft } from "./drafts.ts";
import { currentFiling, FILING_EVIDENCE, type Filing, filingUri, requireFiling } from "./filings.ts";
import { listDocuments } from "./library.ts";
import { evidenceOf, obstacleToFiling } from "./obstacle.ts";
import { periodUri } from "./period.ts";
import { asPinnedBy, watchedUri } from "./pins.ts";
import { additionsOf, issueReceipt } from "./proof/receipt.ts";
import { STRUCTURE_URI } from "./structure.ts";

/** What filing this draft would put on record. Refuses a draft that cannot be filed as things stand. */
export async function filingSubject(tx: WriteTx, by: Principal, draftId: string): Promise<Subject> {
  const draft = await requireDraft(tx, draftId);
  const { kind, title, period, sources } = draft;
  const isPack = kind === "pack";
  const filed = isPack ? await currentFiling(tx, period) : undefined;
  const documents = await asPinnedBy(tx, draft, (await listDocuments(tx)).documents);
  const obstacle = obstacleToFiling(draft, documents, filed?.id);
  if (obstacle) throw obstacle;
  return {
    title: `${filed ? "Amend" : "File"} the ${recordName(kind).toLowerCase()} for ${period}${title ? `: ${title}` : ""}`,
    facts: {
      period,
      // Hashed again here, so that the approval is of the bytes themselves.
      draft: { id: draft.id, uri: draftUri(draft.id), digest: sha256(draft.content), author: draft.authorId },
      documents: sources,
      currentFiling: filed?.id ?? null,
      ...(await additionsOf(tx, draft)),
    },
    watches: [...(isPack ? [periodUri(period)] : []), STRUCTURE_URI, ...evidenceOf(draft, documents).map(watchedUri)],
    barred: [...new Set([by.memberId, draft.authorId, ...(await writersOf(tx, draft.id))])],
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
  const { kind, period, digest } = draft;
  const filed = kind === "pack" ? await currentFiling(tx, period) : undefined;
  const revision = (filed?.revision ?? 0) + 1;
  const id = randomUUID();
  const change = { subject: filingUri(id), data: { period, revision, digest, approval: approval.id } };
  const entry = await appendRecord(
    tx,
    by,
    FILING_EVIDENCE,
    change,
    (seq) => sql`
    insert into tenant.filings (id, kind, period, revision, draft_id, digest, approval_id, filed_by, filed_at, ledger_seq)
    values (${id}, ${kind}, ${period}, ${revision}, ${draftId}, ${digest}, ${approval.id}, ${by.memberId}, ${tx.now}, ${seq})`,
  );
  await issueReceipt(tx, signer, { id, revision, draft, approval, entry });
  if (kind === "pack")
    await voidWatchers(tx, by, periodUri(period), `${period} was filed under another request, as filing ${id}.`);
  return requireFiling(tx, id);
}
