import { type Approval, reviewUrl } from "#approvals";
import { fence, type Principal, Refusal } from "#core";

/** The refusal of a call that waits for people. */
export class ApprovalRequired extends Refusal {
  constructor(
    message: string,
    override readonly details: { approvalId: string; reviewUrl: string },
    /** This very call opened the request. */
    readonly opened: boolean,
  ) {
    super("approval_required", message, details);
  }
}

/** Why a call did not run, given the request that answers for it. */
export function refusalFor(origin: string, by: Principal, approval: Approval): Refusal {
  const { id, state, reason, ledgerSeq } = approval;
  const details = { approvalId: id, reviewUrl: reviewUrl(origin, by.tenantSlug, id) };
  if (state === "rejected") {
    const because = reason ? fence("the reviewer's reason", reason) : "The reviewer gave no reason.";
    const message = `Nothing ran: a reviewer rejected request ${id}, and calling again will not change that.\n${because}`;
    return new Refusal("approval_rejected", message, details);
  }
  if (state !== "pending") return notOpen(approval);
  const message =
    `Nothing ran: this needs a person's approval. Request ${id} is open. A reviewer decides at this link: ` +
    `${details.reviewUrl}\nOnce it is approved (get_approval tells), make the same call again.`;
  return new ApprovalRequired(message, details, ledgerSeq > by.head.seq);
}

export function notOpen({ state, reason }: Approval): Refusal {
  const why = state === "void" ? ` ${reason}` : "";
  return new Refusal("approval_not_open", `Nothing ran: this request is ${state}.${why}`, { state });
}
