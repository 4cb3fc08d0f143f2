import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { ApiError } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import type { Decision } from "../api/shapes.ts";
import { useSession } from "../session/member.ts";
import type { DecisionIntent } from "../session/oauth.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { decide, type Outcome, resumed } from "./decide.ts";
import { DecisionForm } from "./decision-form.tsx";
import { type Review, refreshApprovals } from "./load.ts";
import { Withdraw } from "./withdraw.tsx";

export function mayDecide({ approval, mismatches }: Review, memberId: string): boolean {
  const decided = approval.decisions.some((decision) => decision.memberId === memberId);
  return approval.state === "pending" && !approval.ineligible && !decided && mismatches.length === 0;
}

/** Leads on through the queue in this tab, which has the fresh sign-in. */
function NextRequest({ after }: { after: string }): ReactNode {
  const waiting = useAll("GET /inbox").data?.filter(({ id, task }) => task === "decide" && id !== after);
  const oldest = waiting?.at(-1);
  if (!waiting || !oldest) return null;
  return (
    <p>
      <Go to={`approvals/${oldest.id}`}>Next request</Go> ({waiting.length} left), or{" "}
      <Go to="queue">see them together</Go>
    </p>
  );
}

function OutcomeNotice({ id, outcome }: { id: string; outcome: Outcome }): ReactNode {
  if ("recorded" in outcome) {
    const title = `You ${outcome.recorded === "approve" ? "approved" : "rejected"} this request`;
    return (
      <Notice tone="good" title={title} announce>
        <NextRequest after={id} />
      </Notice>
    );
  }
  if ("readyToSign" in outcome) {
    return (
      <Notice tone="info" title="One more step" announce>
        <p>You have signed in, and nothing is recorded yet. Press “Approve with passkey” again to sign.</p>
      </Notice>
    );
  }
  const { failure } = outcome;
  // With no answer, the decision may have arrived all the same. Sending it twice is harmless.
  const unsure = failure instanceof ApiError && failure.isRetryable;
  return (
    <Notice tone="bad" title={`Your decision ${unsure ? "may not have been" : "was not"} recorded`} announce>
      <p>
        <Text>{failure.message}</Text>
      </p>
    </Notice>
  );
}

function DecisionEntry({ name, email, decision, comment, passkey, decidedAt }: Decision): ReactNode {
  return (
    <li>
      <p className="decider">
        <strong>
          <Text>{name}</Text>
        </strong>
        {decision === "approve" ? <Badge tone="good">Approved</Badge> : <Badge tone="bad">Rejected</Badge>}
      </p>
      <p className="aside">
        <Text>{email}</Text>
        <br />
        <Moment at={decidedAt} />
      </p>
      {passkey && (
        <p className="signed">
          <Icon name="key" />
          Signed with a passkey
        </p>
      )}
      {comment && (
        <p className="comment">
          <Text>{comment}</Text>
        </p>
      )}
    </li>
  );
}

export function DecisionPanel({ review }: { review: Review }): ReactNode {
  const { me } = useSession();
  const { approval, mismatches } = review;
  const { id, state, decisions, ineligible, terms } = approval;
  const [carried] = useState(() => resumed.get(id));
  useEffect(() => void resumed.delete(id), [id]);
  const attempt = useMutation({
    mutationFn: (intent: DecisionIntent) => decide(me, intent),
    onSettled: refreshApprovals,
  });
  const outcome = attempt.isIdle ? carried : (attempt.data ?? (attempt.error && { failure: attempt.error }));
  const approvals = decisions.filter(({ decision }) => decision === "approve").length;
  const tally = `${approvals} of ${terms.quorum} ${terms.quorum === 1 ? "approval" : "approvals"}`;

  return (
    <Card title="Decision" beside={state === "pending" && <span className="aside">{tally}</span>}>
      {outcome && <OutcomeNotice id={id} outcome={outcome} />}
      {state === "pending" && terms.requirePasskey && (
        <p className="aside">Each approval must be signed with a passkey.</p>
      )}
      {state === "pending" && terms.runOnApproval && <p className="aside">It runs as soon as it has its approvals.</p>}
      {decisions.length > 0 && (
        <ul className="decisions">
          {decisions.map((decision) => (
            <DecisionEntry key={decision.memberId} {...decision} />
          ))}
        </ul>
      )}
      {decisions.length === 0 && state !== "pending" && <p className="aside">It closed before anyone decided.</p>}
      {state === "pending" && mismatches.length > 0 && (
        <p>No decision is offered, because the digest does not match.</p>
      )}
      {state === "pending" && ineligible && (
        <Notice tone="neutral" title="You cannot decide this request">
          <p>
            <Text>{ineligible}</Text>
          </p>
        </Notice>
      )}
      {mayDecide(review, me.id) && approval.requester.id === me.id && (
        <p className="aside">
          This is your own call, and its rule lets you confirm it. Check that it is what you meant.
        </p>
      )}
      {mayDecide(review, me.id) && (
        <DecisionForm approval={approval} busy={attempt.isPending} onDecide={attempt.mutate} />
      )}
      {approval.requester.id === me.id && <Withdraw approval={approval} />}
    </Card>
  );
}
