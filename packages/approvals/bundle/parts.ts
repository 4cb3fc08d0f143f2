import type { JSONWebKeySet } from "jose";
import { digestOf, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { openStatement, REQUEST_RECEIPT_TYPE, RequestReceipt } from "#proof";
import type { Approval } from "../approval.ts";
import { findApproval } from "../find.ts";
import { findReceipt, named, ownEntries } from "../receipt.ts";
import { type DecisionRecord, decisionRecords, type FindingRecord, findingRecords } from "../records.ts";
import { HIDDEN_FROM_ANYONE } from "../summary/requests.ts";

/** A request's bundle, but for its proofs, from one snapshot. */
export interface RequestParts {
  approval: Approval;
  signedReceipt: string;
  receipt: RequestReceipt;
  decisions: DecisionRecord[];
  findings: FindingRecord[];
  /** The numbers of its own ledger entries. */
  entries: number[];
  /** The fields that its provider's policy hides from anyone. */
  hidden: string[];
}

const NOT_SIGNED =
  "This request has no receipt, so it has no bundle. Receipts are signed only with the outcome, and its outcome was recorded by a release that signed none, or without the signing key.";

function withoutReceipt({ state }: Approval): Refusal {
  const message =
    state === "done" || state === "failed"
      ? NOT_SIGNED
      : state === "unknown"
        ? "The outcome of this request is unknown, and it has no receipt yet. It gets one when it is resolved."
        : state === "running"
          ? "This request is running. It gets its receipt and its bundle with its outcome."
          : `This request is ${state} and has not run, so it has no receipt and no bundle.`;
  return new Refusal("conflict", message, { state });
}

const damaged = (what: string): Refusal =>
  new Refusal(
    "conflict",
    `No bundle was made: ${what}. The database was changed outside Countersign. Tell the operator, and run a full check of the ledger.`,
  );

/** Refuses unless the rows are those that the receipt was signed for. */
async function requireFit(tx: Tx, { approval, receipt, decisions, findings, entries }: RequestParts): Promise<void> {
  const { id, request, definition, state, result, title, rule, eligible } = approval;
  const entry = await tx.maybeOne(sql`select seq, hash from tenant.ledger where seq = ${receipt.entry.seq}`);
  const pairs: Record<string, [signed: unknown, stored: unknown]> = {
    request: [
      [receipt.tenant, receipt.request, receipt.title],
      [tx.tenantId, { id, digest: digestOf(request) }, title],
    ],
    definition: [request.definition, digestOf(definition)],
    rule: [
      [receipt.rule, receipt.eligible],
      [rule, eligible],
    ],
    decisions: [receipt.decisions, named(decisions)],
    resolution: [receipt.resolutions, named(findings)],
    outcome: [receipt.outcome, state],
    result: [receipt.result, result && digestOf(result)],
    "ledger entries": [
      [receipt.entry, receipt.entries],
      [entry ?? null, entries.filter((seq) => seq <= receipt.entry.seq)],
    ],
  };
  for (const [part, [signed, stored]] of Object.entries(pairs)) {
    if (digestOf([signed]) !== digestOf([stored])) throw damaged(`the receipt does not fit the stored ${part}`);
  }
}

export async function readRequestParts(tx: Tx, id: string, keys: JSONWebKeySet): Promise<RequestParts> {
  const approval = await findApproval(tx, id);
  if (!approval) throw new Refusal("not_found", "There is no such request.");
  const signedReceipt = await findReceipt(tx, approval.id);
  if (!signedReceipt) throw withoutReceipt(approval);
  const statement = { type: REQUEST_RECEIPT_TYPE, payload: RequestReceipt };
  const { payload: receipt, fault } = await openStatement(statement, signedReceipt, keys);
  if (!receipt) throw damaged(`the receipt ${fault}`);
  const decisions = await decisionRecords(tx, approval.id);
  const findings = await findingRecords(tx, approval.id);
  const entries = await ownEntries(tx, approval.id, [...decisions, ...findings]);
  const { hidden } = await tx.one<{ hidden: string[] | null }>(
    sql`select ${HIDDEN_FROM_ANYONE} as hidden from tenant.approvals where id = ${approval.id}`,
  );
  const parts = { approval, signedReceipt, receipt, decisions, findings, entries, hidden: hidden ?? [] };
  await requireFit(tx, parts);
  return parts;
}
