import type { Item, Output } from "#api";
import { draftIdOf, mismatchesOf } from "#api";
import type { Api } from "../api.ts";
import { Failure } from "../failure.ts";

export type ApprovalSummary = Item<"GET /approvals">;

export type Approval = Output<"GET /approvals/:id">;

export type Draft = Output<"GET /drafts/:id">;

/** A request, with the draft that it would file. */
export interface Review extends Approval {
  draft: Draft | null;
  /** What does not match the digest that a decision would quote. */
  mismatches: string[];
}

export const isOpen = ({ state }: ApprovalSummary): boolean => state === "pending" || state === "approved";

export async function fetchReview(api: Api, id: string, reader?: Output<"GET /me">): Promise<Review> {
  const [approval, me] = await Promise.all([
    api.call("GET /approvals/:id", { params: { id } }),
    reader ?? api.call("GET /me"),
  ]);
  const draftId = draftIdOf(approval);
  const draft = draftId ? await api.call("GET /drafts/:id", { params: { id: draftId } }) : undefined;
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
