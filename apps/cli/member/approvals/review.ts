import { draftIdOf, mismatchesOf } from "#api";
import type { Api, Me } from "../api.ts";
import { Failure } from "../failure.ts";

export interface ApprovalSummary {
  id: string;
  state: string;
  title: string;
  digest: string;
  requester: { id: string; name: string; email: string };
  client: { id: string; name: string };
  reason: string | null;
  createdAt: string;
  expiresAt: string;
}

export interface Approval extends ApprovalSummary {
  /** What the digest covers. Only this copy of the command, input and subject is ever shown. */
  request: {
    tenant: string;
    requester: string;
    command: string;
    definition: string;
    input: object;
    subject: { draft?: { id: string; digest: string }; provider?: string; source?: string };
    motion?: { name: string; version: number; run: string; step: string };
  };
  definition: object;
  terms: { quorum: number };
  decisions: { name: string; email: string; decision: string; comment: string | null; decidedAt: string }[];
  earlierAttempts: ApprovalSummary[];
  result: object | null;
  findings: { name: string; email: string; outcome: string; comment: string; at: string }[];
  resolving: { quorum: number; requirePasskey: boolean } | null;
  lateAnswer: string | null;
  alreadyRan: { approvalId: string; at: string } | null;
  requesterReason: string | null;
  reviewUrl: string;
  ineligible: string | null;
}

export interface Draft {
  id: string;
  content: string;
  findings: { severity: string; message: string }[];
}

/** A request, with the draft that it would file. */
export interface Review extends Approval {
  draft: Draft | null;
  /** What does not match the digest that a decision would quote. */
  mismatches: string[];
}

export const isOpen = ({ state }: ApprovalSummary): boolean => state === "pending" || state === "approved";

export async function fetchReview(api: Api, id: string): Promise<Review> {
  const [approval, me] = await Promise.all([api.get<Approval>(`/approvals/${id}`), api.get<Me>("/me")]);
  const draftId = draftIdOf(approval);
  const draft = draftId ? await api.get<Draft>(`/drafts/${encodeURIComponent(draftId)}`) : undefined;
  const mismatches = await mismatchesOf({ id, tenantId: me.tenant.id, approval, draft });
  return { ...approval, draft: draft ?? null, mismatches };
}

export function checkIntegrity({ mismatches }: Review): void {
  if (mismatches.length === 0) return;
  throw new Failure(
    "integrity_failed",
    `${mismatches.join(" ")} Do not rely on it, and have an auditor run: countersign ledger verify`,
  );
}
