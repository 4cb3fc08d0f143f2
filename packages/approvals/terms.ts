import type { Tx } from "#db";
import type { Approval } from "./approval.ts";
import { approversOf, approversUnder, confirmsOwn } from "./approvers.ts";
import { withRenamedTeams } from "./groups.ts";
import { ruleOf } from "./rules.ts";

/** What an open request must meet: for each setting, the stricter of its rule at opening and its rule today. */
export interface Terms {
  approvers: string[];
  quorum: number;
  requirePasskey: boolean;
  runOnApproval: boolean;
  expiresAt: Date;
}

/** All that a request's terms depend on. */
export type Ruled = Pick<
  Approval,
  "rule" | "ruleName" | "provider" | "eligible" | "requesterId" | "createdAt" | "expiresAt"
>;

export async function termsOf(
  tx: Tx,
  { rule: was, ruleName, provider, eligible, requesterId, createdAt, expiresAt }: Ruled,
): Promise<Terms> {
  const is = await ruleOf(tx, ruleName, provider);
  const [underOld, underNew] = [
    await approversOf(tx, ruleName, await withRenamedTeams(tx, was), requesterId),
    await approversOf(tx, ruleName, is, requesterId),
  ];
  const requesterCounts = is.requesterMayApprove || confirmsOwn(ruleName, is);
  return {
    approvers: eligible.filter(
      (id) => underOld.includes(id) && underNew.includes(id) && (requesterCounts || id !== requesterId),
    ),
    quorum: Math.max(was.quorum, is.quorum),
    requirePasskey: was.requirePasskey || is.requirePasskey,
    runOnApproval: was.runOnApproval && is.runOnApproval,
    expiresAt: new Date(
      Math.min(expiresAt.getTime(), createdAt.getTime() + Math.min(was.expiresInSeconds, is.expiresInSeconds) * 1000),
    ),
  };
}

export type ResolutionTerms = Pick<Terms, "approvers" | "quorum" | "requirePasskey">;

/**
 * A lost outcome is resolved under the terms on which it was approved. It blocks its input until then, so if too few of
 * those approvers remain, today's rule applies.
 */
export async function resolutionTermsOf(tx: Tx, approval: Ruled): Promise<ResolutionTerms> {
  const { approvers, quorum, requirePasskey } = await termsOf(tx, approval);
  if (approvers.length >= quorum) return { approvers, quorum, requirePasskey };
  const today = await ruleOf(tx, approval.ruleName, approval.provider);
  const others = (await approversUnder(tx, today)).filter((id) => id !== approval.requesterId);
  return { approvers: others, quorum: today.quorum, requirePasskey };
}
