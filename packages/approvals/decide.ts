import { z } from "zod";
import { can, MAX_COMMENT_CHARS, type Principal, prose, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, appendRecord, type WriteTx } from "#ledger";
import { type Approval, approvalUri, findApproval } from "./approval.ts";
import { close } from "./close.ts";
import { DECISION_EVIDENCE, decisionsOf } from "./decisions.ts";
import { approversNow } from "./rules.ts";

export const DecisionInput = z.strictObject({
  decision: z.enum(["approve", "reject"]),
  digest: prose(200).describe("The digest of the request, as it was shown."),
  comment: prose(MAX_COMMENT_CHARS).nullish().describe("The requester sees it."),
});

/** Why a member may not decide a request, if they may not. */
export async function ineligibility(tx: Tx, by: Principal, approval: Approval): Promise<string | undefined> {
  if (by.kind !== "person") return "A service account cannot decide.";
  if (!approval.eligible.includes(by.memberId) && by.memberId === approval.requesterId) {
    return "You asked for this, so another person must decide it.";
  }
  if (!(await approversNow(tx)).includes(by.memberId)) return "Only a reviewer can decide.";
  if (!approval.eligible.includes(by.memberId)) {
    return "You had a part in what is asked for, or were not a reviewer when the request opened.";
  }
  return undefined;
}

export function meaningOf(decision: "approve" | "reject", title: string): string {
  return `I reviewed this request and ${decision} it: ${title}.`;
}

/** Records one person's decision. The same decision twice is one. */
export async function decide(
  tx: WriteTx,
  by: Principal,
  id: string,
  input: z.infer<typeof DecisionInput>,
): Promise<void> {
  if (!by.client.trusted || !by.scopes.includes("approvals:decide")) {
    throw new Refusal(
      "not_eligible",
      "This token cannot decide. Open the review link, or run `countersign approvals approve`: both ask you to sign in again.",
    );
  }
  if (!can(by, "decide")) throw new Refusal("not_eligible", "Only a reviewer can decide.");
  const approval = await findApproval(tx, id);
  if (!approval) throw new Refusal("not_found", "There is no such request.");
  const obstacle = await ineligibility(tx, by, approval);
  if (obstacle) throw new Refusal("not_eligible", obstacle);
  const { decision, digest } = input;
  if (digest !== approval.digest) {
    throw new Refusal(
      "digest_mismatch",
      "That is not this request's digest. Read the request again before you decide.",
    );
  }

  const { state } = approval;
  const earlier = await decisionsOf(tx, id);
  const own = earlier.find(({ memberId }) => memberId === by.memberId);
  if (own?.decision === decision) return;
  if (state !== "pending") {
    const why = state === "void" ? ` ${approval.reason}` : "";
    throw new Refusal("approval_not_open", `This request is already ${state}.${why}`, { state });
  }
  if (own) throw new Refusal("approval_not_open", "You have already approved this request.", { state });

  const subject = approvalUri(id);
  const comment = input.comment?.trim() || undefined;
  const signIn = { ...by.signIn, client: by.client.id };
  await appendRecord(
    tx,
    by,
    DECISION_EVIDENCE,
    { subject, data: { decision, digest } },
    (seq) => sql`
    insert into tenant.decisions
      (approval_id, member_id, decision, digest, meaning, comment, name, email, sign_in, decided_at, ledger_seq)
    values (${id}, ${by.memberId}, ${decision}, ${digest}, ${meaningOf(decision, approval.title)}, ${comment},
      ${by.name}, ${by.email}, ${signIn}, ${tx.now}, ${seq})`,
  );

  if (decision === "reject") {
    await close(tx, by, sql`id = ${id}`, "rejected", comment);
  } else if (earlier.length + 1 >= approval.rule.quorum) {
    await tx.one(
      sql`update tenant.approvals set state = 'approved' where id = ${id} and state = 'pending' returning id`,
    );
    await append(tx, by, { type: "approval.approved", subject, data: { digest } });
  }
}
