import type { LedgerEntry } from "#api";
import { type Approval, decisionRecords, dualControlIsOn, named, ownEntries } from "#approvals";
import { digestOf } from "#core";
import { sql, type Tx } from "#db";
import { RECEIPT, type Receipt, type Signer, type WriteTx } from "#ledger";
import { citationsOf } from "../citations/cited.ts";
import type { Draft } from "../drafts.ts";
import { quotationsOf } from "./quotations.ts";

/** What a request and its receipt say of a draft besides. A pack with no citations has none of it, as in 0.1.0. */
export async function additionsOf(
  tx: Tx,
  { id, kind, title }: Draft,
): Promise<Pick<Receipt, "kind" | "title" | "citations">> {
  const quotations = quotationsOf(await citationsOf(tx, id));
  return {
    ...(kind !== "pack" && { kind }),
    ...(title !== null && { title }),
    ...(quotations.length > 0 && { citations: digestOf(quotations) }),
  };
}

interface Filed {
  id: string;
  revision: number;
  draft: Draft;
  approval: Approval;
  entry: LedgerEntry;
}

export async function issueReceipt(
  tx: WriteTx,
  signer: Signer,
  { id, revision, draft, approval, entry }: Filed,
): Promise<void> {
  const { name } = await tx.one<{ name: string }>(sql`select name from directory.tenants where id = ${tx.tenantId}`);
  const decisions = await decisionRecords(tx, approval.id);
  const receipt: Receipt = {
    tenant: tx.tenantId,
    organisation: name,
    filing: id,
    period: draft.period,
    revision,
    amends: draft.amends,
    digest: draft.digest,
    documents: draft.sources.map(({ slug, version, sha256, asOf }) => ({ slug, version, sha256, asOf })),
    request: { id: approval.id, digest: approval.digest },
    rule: { ...approval.rule },
    decisions: named(decisions),
    entry: { seq: entry.seq, hash: entry.hash },
    entries: await ownEntries(tx, approval.id, decisions),
    dualControl: await dualControlIsOn(tx),
    filedAt: entry.at,
    ...(await additionsOf(tx, draft)),
  };
  const jws = await signer.sign(tx, RECEIPT.type, receipt);
  await tx.run(sql`insert into tenant.receipts (filing_id, jws) values (${id}, ${jws})`);
}
