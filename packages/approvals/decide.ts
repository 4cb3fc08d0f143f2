import type { z } from "zod";
import type { DecisionInput } from "#api";
import { type Actor, can, type Principal, Refusal } from "#core";
import { sql } from "#db";
import { appendRecord, type WriteTx } from "#ledger";
import { type Approval, approvalUri } from "./approval.ts";
import { DECISION_EVIDENCE, decisionsOf } from "./decisions.ts";
import { findApproval } from "./find.ts";
import { requireFreshSignIn } from "./fresh-sign-in.ts";
import { proveDecision } from "./passkeys.ts";
import { approve, close } from "./states.ts";
import { type Terms, termsOf } from "./terms.ts";

/** Why a member may not decide a request, if they may not. */
export function ineligibility(by: Principal, approval: Approval, { approvers }: Terms): string | undefined {
  if (approvers.includes(by.memberId)) return undefined;
  if (by.memberId === approval.requesterId) return "You asked for this, so another person must decide it.";
  if (by.kind !== "person" || !can(by, "decide")) return "Only a person who is a reviewer can decide.";
  return "You had a part in what is asked for, the rule does not name you, or you could not decide it when it opened.";
}

/** Records one person's decision. The same decision twice is one. */
export async function decide(
  tx: WriteTx,
  by: Principal,
  id: string,
  input: z.infer<typeof DecisionInput>,
  passkeyOrigin: string,
): Promise<void> {
  requireFreshSignIn(by);
  const approval = await findApproval(tx, id);
  if (!can(by, "decide") && !approval?.eligible.includes(by.memberId))
    throw new Refusal("not_eligible", "Only a reviewer can decide.");
  if (!approval) throw new Refusal("not_found", "There is no such request.");
  const terms = await termsOf(tx, approval);
  const obstacle = ineligibility(by, approval, terms);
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

  // Rejecting needs no passkey, so that a reviewer can always stop a request.
  if (terms.requirePasskey && decision === "approve" && !input.passkey) {
    throw new Refusal("passkey_required", "The rule asks for your passkey. Approve at the review link, in a browser.");
  }
  const passkey =
    input.passkey && (await proveDecision(tx, by, passkeyOrigin, { approvalId: id, digest, decision }, input.passkey));

  const subject = approvalUri(id);
  const comment = input.comment?.trim() || undefined;
  const meaning = `I reviewed this request and ${decision} it: ${approval.title}.`;
  const signIn = { ...by.signIn, client: by.client.id };
  await appendRecord(
    tx,
    by,
    DECISION_EVIDENCE,
    { subject, data: { decision, digest } },
    (seq) => sql`
    insert into tenant.decisions
      (approval_id, member_id, decision, digest, meaning, comment, name, email, sign_in, passkey, decided_at, ledger_seq)
    values (${id}, ${by.memberId}, ${decision}, ${digest}, ${meaning}, ${comment}, ${by.name}, ${by.email},
      ${signIn}, ${passkey}, ${tx.now}, ${seq})`,
  );

  if (decision === "reject") await close(tx, by, { id }, "rejected", comment);
  else await approveIfQuorate(tx, by, approval, terms, earlier.length + 1);
}

export async function approveIfQuorate(
  tx: WriteTx,
  by: Actor,
  approval: Approval,
  terms: Terms,
  approvals: number,
): Promise<void> {
  if (approvals >= terms.quorum) await approve(tx, by, approval, terms.runOnApproval);
}
