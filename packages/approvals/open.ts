import { digestOf, MAX_OPEN_REQUESTS_PER_MEMBER, type Principal, Refusal } from "#core";
import { sql } from "#db";
import { chainLength, type WriteTx } from "#ledger";
import { type Approval, IS_OPEN } from "./approval.ts";
import { approversOf, confirmsOwn } from "./approvers.ts";
import { DUAL_CONTROL_RULE, OPERATOR_ADVICE } from "./dual-control.ts";
import { findLastRun } from "./find.ts";
import { type Call, inputDigestOf, requestOf, type Subject } from "./request.ts";
import { ruleOf } from "./rules.ts";
import { open } from "./states.ts";

async function checkOpenCount(tx: WriteTx, by: Principal): Promise<void> {
  const { count } = await tx.one<{ count: number }>(sql`
    select count(*) from tenant.approvals where requester_id = ${by.memberId} and ${IS_OPEN} and expires_at > ${tx.now}`);
  if (count >= MAX_OPEN_REQUESTS_PER_MEMBER) {
    throw new Refusal(
      "rate_limited",
      `You have ${count} open requests, which is the limit. Withdraw one, or wait for decisions.`,
    );
  }
}

export async function openRequest(
  tx: WriteTx,
  call: Call,
  ruleName: string,
  subject: Subject,
  reason?: string,
): Promise<Approval> {
  const { by, command, permission, definition } = call;
  await checkOpenCount(tx, by);
  const { selfConfirm, ...terms } = await ruleOf(tx, ruleName, definition.provider as string | undefined);
  // The field is kept only where it has an effect, so the rule in a filing's receipt never has it.
  const confirms = confirmsOwn(ruleName, { ...terms, selfConfirm }) && !subject.barred.includes(by.memberId);
  const rule = confirms ? { ...terms, selfConfirm } : terms;
  const barred = rule.requesterMayApprove || confirms ? subject.barred : [...subject.barred, by.memberId];
  const eligible = (await approversOf(tx, ruleName, rule, by.memberId)).filter((id) => !barred.includes(id));
  // Who may decide is fixed when a request opens, so with too few reviewers it could only expire.
  if (eligible.length < rule.quorum) {
    throw new Refusal(
      "policy_denied",
      `Nothing ran. This needs ${rule.quorum} reviewer(s) who had no part in it, and there are ${eligible.length}. ` +
        (ruleName === DUAL_CONTROL_RULE
          ? `Another admin may be able to ask for it, or to have a reviewer added. If none can: ${OPERATOR_ADVICE}`
          : "Ask an admin to add a reviewer or change the rule, then call again."),
    );
  }
  const request = requestOf(call, subject);
  const inputDigest = inputDigestOf(call);
  const lastRun = await findLastRun(tx, { command, inputDigest }, chainLength(tx));
  return open(tx, by, {
    ...{ command, permission, definition, request, inputDigest, ruleName, rule, eligible },
    requesterReason: reason || call.reason || null,
    requesterId: by.memberId,
    client: { id: by.client.id, name: by.client.name },
    title: lastRun ? `${subject.title}, again` : subject.title,
    digest: digestOf(request),
    watches: subject.watches,
    listsEligible: subject.listsEligible,
    expiresAt: new Date(tx.now.getTime() + rule.expiresInSeconds * 1000),
  });
}
