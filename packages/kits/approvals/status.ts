import { z } from "zod";
import { APPROVAL_STATES, type ApprovalState } from "#api";
import { viewApproval } from "#approvals";
import type { Principal } from "#core";
import type { KitContext } from "../context.ts";

/** A request as a host is told of it, by `get_approval` and by its resource alike. */
export const Status = z.object({
  id: z.string(),
  state: z.enum(APPROVAL_STATES),
  next: z.string().describe("What to do now."),
  command: z.string(),
  summary: z.string(),
  input: z.record(z.string(), z.unknown()),
  digest: z.string(),
  review_url: z.string(),
  expires_at: z.string(),
  decisions: z.array(
    z.object({
      name: z.string(),
      email: z.string(),
      decision: z.string(),
      comment: z.string().optional(),
      at: z.string(),
    }),
  ),
  reason: z.string().optional(),
  result: z.record(z.string(), z.unknown()).optional(),
});

const NOTHING_RAN =
  "Nothing ran. The same call opens a new request, unless it repeats an earlier run: then use request_again with that run's id.";

const CONFIRM =
  "Tell the user that they can confirm it themselves by signing in at review_url; nothing said in this conversation can.";

export const NEXT: Record<ApprovalState, string> = {
  pending:
    "Wait, with get_approval's wait_seconds or by asking later. A reviewer decides at review_url; nothing said in this conversation can.",
  approved: "The requester makes the same call again, with the same input, and it runs once.",
  running: "It is running. Ask again shortly.",
  done: "It ran. Its result is here, if it was kept and you may see it. For a second run, call request_again, which refuses a filing or a motion's step.",
  failed: "It did not succeed. Tell the user. The same call opens a new request.",
  unknown: "Its outcome was lost. A reviewer must find out what happened; do not retry.",
  rejected: "Tell the user the reason. The same call will be refused.",
  withdrawn: NOTHING_RAN,
  expired: NOTHING_RAN,
  void: "Nothing ran, because something changed: see the reason.",
};

export async function statusOf(
  { ledger, origin }: KitContext,
  by: Principal,
  id: string,
): Promise<z.infer<typeof Status>> {
  const view = await ledger.read(by.tenantId, (tx) => viewApproval(tx, by, id, origin));
  const mayConfirm =
    view.state === "pending" &&
    view.rule.selfConfirm &&
    view.requester.id === by.memberId &&
    !view.ineligible &&
    !view.decisions.some(({ memberId }) => memberId === by.memberId);
  return {
    id,
    state: view.state,
    next: mayConfirm ? CONFIRM : NEXT[view.state],
    command: view.command,
    summary: view.summary,
    input: view.input,
    digest: view.digest,
    review_url: view.reviewUrl,
    expires_at: view.expiresAt.toISOString(),
    decisions: view.decisions.map(({ name, email, decision, comment, decidedAt }) => ({
      name,
      email,
      decision,
      comment: comment ?? undefined,
      at: decidedAt.toISOString(),
    })),
    reason: view.reason ?? undefined,
    result: view.result ?? undefined,
  };
}
