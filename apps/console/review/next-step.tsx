import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Approval, Draft } from "../api/shapes.ts";
import { AssembleAgain, Obstacle, useDraftStatus } from "../filings/draft-status.tsx";
import { ADMINS, isAmong, useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Go, useGo } from "../ui/go.tsx";
import { Refused } from "../ui/outcome.tsx";
import type { Review } from "./load.ts";
import { isHeldChange, originOf } from "./origin.ts";
import { StateBadge } from "./states.tsx";

interface Ways {
  /** Whether a new request for the very same thing could open, and would be safe. */
  mayAskAgain: boolean;
  note?: ReactNode;
  links?: ReactNode;
}

function Steps({ approval, mayAskAgain, note, links }: Ways & { approval: Approval }): ReactNode {
  const { me } = useSession();
  const go = useGo();
  const { id, state, requester, followedBy, inInbox } = approval;
  const askAgain = useChange(() => api.call("POST /approvals/:id/resubmission", { params: { id } }));
  const dismiss = useChange(() => api.call("POST /approvals/:id/dismissal", { params: { id } }));
  const offered = mayAskAgain && requester.id === me.id && !followedBy;
  // If the answer was lost, the page shows by now what came of it.
  const error = (offered && askAgain.error) || (inInbox && dismiss.error);
  const ask = async (): Promise<void> => {
    const opened = await askAgain.mutateAsync().catch(() => undefined);
    if (opened) await go(`approvals/${opened.id}`);
  };
  if (!offered && !followedBy && !inInbox && !links && dismiss.isIdle) return null;
  return (
    <Card title="What next">
      {followedBy ? (
        <p>
          <Go to={`approvals/${followedBy.id}`}>Another request</Go> has taken its place.{" "}
          <StateBadge state={followedBy.state} />
        </p>
      ) : (
        note
      )}
      {error && <Refused error={error} />}
      <div className="actions">
        {links}
        {offered && (
          <Button busy={askAgain.isPending} onClick={ask}>
            {state === "done" ? "Ask to run it again" : "Ask again"}
          </Button>
        )}
        {inInbox && (
          <Button kind="quiet" busy={dismiss.isPending} onClick={() => dismiss.mutate()}>
            Dismiss
          </Button>
        )}
      </div>
      {offered && (
        <p className="aside">Asking again opens a new request with nothing changed. Reviewers will see this one too.</p>
      )}
      <p className="aside" role="status">
        {!dismiss.isIdle && !inInbox && "It is off your list of things to do."}
      </p>
    </Card>
  );
}

function FilingSteps({ approval, draft }: { approval: Approval; draft: Draft }): ReactNode {
  const status = useDraftStatus(draft.id).data;
  const links = status?.filingId ? (
    <Go to={`filings/${status.filingId}`} className="button plain">
      Open the filing
    </Go>
  ) : (
    <>
      {status && !approval.followedBy && <AssembleAgain draft={draft} />}
      <Go to={`drafts/${draft.id}`} className="button plain">
        Open the draft
      </Go>
    </>
  );
  const mayAskAgain = status?.state === "ready" || status?.state === "rejected";
  return (
    <Steps approval={approval} mayAskAgain={mayAskAgain} note={status && <Obstacle {...status} />} links={links} />
  );
}

function mayAskAgainFor(approval: Approval): boolean {
  const { state, request, definition } = approval;
  if (request.motion) return false;
  if (state === "done") return "provider" in definition;
  // A change to settings replaces them whole, so its old input could undo what a colleague has saved since.
  return !isHeldChange(approval);
}

/** Where to go from a request that has ended. */
export function NextStep({ review: { approval, draft } }: { review: Review }): ReactNode {
  const { me } = useSession();
  if (draft) return <FilingSteps approval={approval} draft={draft} />;
  const origin = (!isHeldChange(approval) || isAmong(me, ADMINS)) && originOf(approval);
  const links = origin && (
    <Go to={origin.to} className="button plain">
      {origin.label}
    </Go>
  );
  const note = origin && isHeldChange(approval) && approval.state !== "done" && (
    <p>To try again, make the change afresh, on the settings as they are now.</p>
  );
  return <Steps approval={approval} mayAskAgain={mayAskAgainFor(approval)} note={note} links={links} />;
}
