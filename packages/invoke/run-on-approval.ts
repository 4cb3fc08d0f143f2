import { findApproval } from "#approvals";
import { UpstreamError } from "#catalog";
import { Refusal, type RefusalCode } from "#core";
import type { Tokens } from "#identity";
import type { Ledger } from "#ledger";
import type { Invoker } from "./invoke.ts";

const RETRYABLE: RefusalCode[] = ["rate_limited", "conflict", "upstream_failed"];

/** The job for a rule that runs a call as soon as it is approved. If it throws, it is retried through the gate. */
export async function runOnApproval(
  { ledger, tokens, invoker }: { ledger: Ledger; tokens: Tokens; invoker: Invoker },
  tenantId: string,
  id: string,
): Promise<void> {
  const approval = await ledger.read(tenantId, (tx) => findApproval(tx, id));
  const requester = approval && (await tokens.forJob(tenantId, approval.requesterId));
  if (!requester) return;
  await invoker.runApproved(requester, id).catch((error: unknown) => {
    const isFinal = error instanceof UpstreamError || (error instanceof Refusal && !RETRYABLE.includes(error.code));
    if (!isFinal) throw error;
  });
}
