import { type Approval, type CallEnding, endClaim, findApproval } from "#approvals";
import { UpstreamError } from "#catalog";
import { type Json, type Principal, Refusal, TASK_RETRY_MS, TASK_SECONDS } from "#core";
import { Postponed } from "#db";
import type { Keyring, Tokens } from "#identity";
import type { Ledger } from "#ledger";
import { changeInPieces } from "#threads";
import type { TaskAddress } from "./attempt.ts";
import { findAwaited, forgetAwaited } from "./awaited-tasks.ts";
import type { Invoker } from "./invoke.ts";
import { storable } from "./service-call.ts";

const NO_SUCH_TASK = -32602;

/** Gives `later` if the server may yet tell, and undefined if it never will. */
async function endingOf(
  invoker: Invoker,
  by: Principal,
  { command, request }: Approval,
  address: TaskAddress,
): Promise<CallEnding | "later" | undefined> {
  try {
    const { task, output, failed } = await invoker.askAboutTask(by, command, request.input, address, {
      action: "decline",
    });
    if (task?.state.status === "completed")
      return { outcome: failed ? "failed" : "done", result: await changeInPieces<Json>(by.tenantId, output, storable) };
    if (task?.state.status === "failed") return { outcome: "failed", result: storable({ error: task.state.error }) };
    return task?.state.status === "cancelled" ? undefined : "later";
  } catch (error) {
    if (error instanceof Refusal) return error.code === "not_found" ? undefined : "later";
    if (!(error instanceof UpstreamError)) throw error;
    return "error" in error.answer && error.answer.error.code === NO_SUCH_TASK ? undefined : "later";
  }
}

/** The job that ends a request as its server's task ended, if the replica that sent the call could not. */
export async function checkAwaitedTask(
  { ledger, tokens, keyring, invoker }: { ledger: Ledger; tokens: Tokens; keyring: Keyring; invoker: Invoker },
  tenantId: string,
  id: string,
): Promise<void> {
  const { awaited, request } = await ledger.read(tenantId, async (tx) => ({
    awaited: await findAwaited(tx, id),
    request: await findApproval(tx, id),
  }));
  if (!awaited || !request) return;
  const ageMs = Date.now() - awaited.startedAt.getTime();
  // The longer a task has taken, the less often it is asked about.
  const later = (): Postponed => new Postponed(new Date(Date.now() + Math.max(TASK_RETRY_MS, ageMs / 20)));
  if (request.state === "running") throw later();
  const by =
    request.result || ageMs > TASK_SECONDS * 1000 ? undefined : await tokens.forJob(tenantId, request.requesterId);
  const ending = by && (await endingOf(invoker, by, request, await keyring.open<TaskAddress>(awaited.sealed)));
  if (ending === "later") throw later();
  await ledger.write(tenantId, async (tx) => {
    if (by && ending) await endClaim(tx, by, { id: awaited.claim, approvalId: id }, ending);
    await forgetAwaited(tx, id);
  });
}
