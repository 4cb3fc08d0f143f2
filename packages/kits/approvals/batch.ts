import { type ApprovalState, BatchDecision, type DecisionOutcome } from "#api";
import { decide, findApproval, requireFreshSignIn } from "#approvals";
import type { Command } from "#catalog";
import { objectOf, parseInput, Refusal } from "#core";
import type { MemberWrite } from "#identity";
import { routeCommand } from "#invoke";

/** Each decision has its own transaction, so a refusal undoes no other and the tenant's lock is held briefly. */
async function outcomeOf(write: MemberWrite, item: unknown, passkeyOrigin: string): Promise<DecisionOutcome> {
  try {
    const { id, ...decision } = parseInput(BatchDecision, item);
    const decided = await write(async (tx, member) => {
      await decide(tx, member, id, decision, passkeyOrigin);
      return findApproval(tx, id);
    }, true);
    return { id, ok: true, state: decided?.state };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { id } = objectOf(item);
    const { code, message: detail, details } = error;
    const state = details.state as ApprovalState | undefined;
    return { id: typeof id === "string" ? id : null, ok: false, state, code, detail };
  }
}

export const batchCommand = (passkeyOrigin: string): Command =>
  routeCommand("POST /approvals/decisions", "decide", async (by, { body }, { write }) => {
    requireFreshSignIn(by);
    const items: DecisionOutcome[] = [];
    for (const item of body.decisions) items.push(await outcomeOf(write, item, passkeyOrigin));
    return { items };
  });
