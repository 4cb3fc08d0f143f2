import { type Approval, reviewUrl } from "#approvals";
import { fence, type Principal, Refusal } from "#core";

/** The refusal of a call whose request is waiting for reviewers. */
export class ApprovalRequired extends Refusal {
  constructor(
    message: string,
    override readonly details: { approvalId: string; reviewUrl: string },
    /** This call opened the request, and did not find it already open. */
    readonly opened: boolean,
  ) {
    super("approval_required", message, details);
  }
}

/** The start of a sentence for the requester's model, which a link ends. */
export function whoDecides({ rule, eligible, requesterId }: Approval): string {
  if (!rule.selfConfirm || !eligible.includes(requesterId)) return "A reviewer decides";
  const others = rule.quorum > 1 ? `, as one of the ${rule.quorum} approvals that it needs,` : "";
  return `Tell the user that they can confirm it themselves${others} by signing in`;
}

/** The refusal for a call that did not run, given its request. */
export function refusalFor(origin: string, by: Principal, approval: Approval): Refusal {
  const { id, state, reason, ledgerSeq } = approval;
  const details = { approvalId: id, reviewUrl: reviewUrl(origin, by.tenantSlug, id) };
  if (state === "rejected") {
    const because = reason ? fence("the reviewer's reason", reason) : "The reviewer gave no reason.";
    const message = `Nothing ran: a reviewer rejected request ${id}, and calling again will not change that.\n${because}`;
    return new Refusal("approval_rejected", message, {
      ...details,
      forPeople: `A reviewer rejected this${reason ? `: “${reason}”` : "."} You can ask again from the request's page.`,
    });
  }
  if (state !== "pending") return notOpen(approval);
  const howToKnow = by.inToolSet?.("get_approval") === false ? "" : " (get_approval tells)";
  const message =
    `Nothing ran: this needs a person's approval. Request ${id} is open. ${whoDecides(approval)} at this link: ` +
    `${details.reviewUrl}\nOnce it is approved${howToKnow}, make the same call again.`;
  return new ApprovalRequired(message, details, ledgerSeq > by.head.seq);
}

export function notOpen({ state, reason }: Approval): Refusal {
  const why = state === "void" ? ` ${reason}` : "";
  return new Refusal("approval_not_open", `Nothing ran: this request is ${state}.${why}`, { state });
}
