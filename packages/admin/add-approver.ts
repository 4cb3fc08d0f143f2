import {
  approversMissing,
  approversUnder,
  DUAL_CONTROL_RULE,
  DUAL_CONTROL_URI,
  readRoster,
  ruleOf,
  saveRule,
} from "#approvals";
import { OPERATOR, Refusal, ROLES } from "#core";
import { activeMembers, type Member, setRoles } from "#identity";
import { append, type WriteTx } from "#ledger";

export interface AddedApprover {
  madeReviewer: boolean;
  namedInRule: boolean;
  /** How many more the rule needs. */
  missing: number;
}

const stillMissing = async (tx: WriteTx): Promise<number> =>
  approversMissing(await readRoster(tx), DUAL_CONTROL_RULE, await ruleOf(tx, DUAL_CONTROL_RULE));

async function nameInRule(tx: WriteTx, id: string): Promise<boolean> {
  const rule = await ruleOf(tx, DUAL_CONTROL_RULE);
  if ((await approversUnder(tx, rule)).includes(id)) return false;
  // A removed member's id never comes back, and would stop an admin from saving the rule.
  const members = (await activeMembers(tx)).map((member) => member.id);
  const people = [...rule.approvers.people.filter((one) => members.includes(one)), id].sort();
  await saveRule(tx, OPERATOR, DUAL_CONTROL_RULE, { ...rule, approvers: { ...rule.approvers, people } });
  return true;
}

/**
 * The operator's remedy for a tenant whose admins can get nothing approved. It adds one missing approver, and leaves
 * dual control, the quorum and the rest of the rule as they are.
 */
export async function addApprover(tx: WriteTx, { id, email, roles }: Member): Promise<AddedApprover> {
  const before = await stillMissing(tx);
  if (!(await readRoster(tx)).dualControl) {
    throw new Refusal("conflict", "Dual control is off, so an admin can add a reviewer or change the rule.");
  }
  if (before === 0) {
    throw new Refusal("conflict", `The rule ${DUAL_CONTROL_RULE} has enough approvers, so an admin can ask for this.`);
  }
  const madeReviewer = !roles.includes("reviewer");
  if (madeReviewer) {
    const withReviewer = ROLES.filter((role) => role === "reviewer" || roles.includes(role));
    await setRoles(tx, OPERATOR, id, withReviewer);
  }
  const namedInRule = await nameInRule(tx, id);
  const missing = await stillMissing(tx);
  if (missing >= before) {
    throw new Refusal(
      "conflict",
      `${email} would not help: they approve already, cannot sign in, or are the admin who would ask. Name someone else.`,
    );
  }
  await append(tx, OPERATOR, {
    type: "dual_control.approver_added",
    subject: DUAL_CONTROL_URI,
    data: { member: id, madeReviewer, namedInRule },
  });
  return { madeReviewer, namedInRule, missing };
}
