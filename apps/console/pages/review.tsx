import { useParams } from "@tanstack/react-router";
import { type ReactNode, useRef } from "react";
import { UNSETTLED_STATES } from "#api";
import { ApiError } from "../api/client.ts";
import { MotionRequest } from "../motions/request.tsx";
import { Pack } from "../pack/pack.tsx";
import { PdfDownload } from "../pack/pdf.tsx";
import { HeldChange } from "../providers/change.tsx";
import { Changes } from "../review/changes.tsx";
import { Claims } from "../review/claims.tsx";
import { DecisionPanel, mayDecide } from "../review/decision-panel.tsx";
import { EarlierText } from "../review/earlier.tsx";
import { ExactRequest, Findings } from "../review/evidence.tsx";
import { type Review, useReview } from "../review/load.ts";
import { NextStep } from "../review/next-step.tsx";
import { RequestProof } from "../review/proof.tsx";
import { Proposal } from "../review/proposal.tsx";
import { isProviderCall, ProviderCall } from "../review/provider-call.tsx";
import { RequestTable } from "../review/request-table.tsx";
import { Resolution } from "../review/resolution.tsx";
import { Run } from "../review/run.tsx";
import { isOpen, StateBadge } from "../review/states.tsx";
import { AlreadyRan, CallerReason, Mismatch, RequestOutcome, Summary, SummaryLine } from "../review/summary.tsx";
import { useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Back } from "../ui/go.tsx";
import { Json } from "../ui/json.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Failure, Loading } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

function Asked({ approval }: Pick<Review, "approval">): ReactNode {
  if (isProviderCall(approval)) return <ProviderCall approval={approval} />;
  if (approval.request.command === "enable_motion") return <MotionRequest approval={approval} />;
  return <Proposal approval={approval} />;
}

function EarlierAttempts({ approval: { earlierAttempts } }: Pick<Review, "approval">): ReactNode {
  if (earlierAttempts.length === 0) return null;
  return (
    <Card title="Earlier attempts">
      <RequestTable
        label="Earlier attempts"
        columns={["attempt", "requester", "state", "reason"]}
        rows={earlierAttempts}
      />
    </Card>
  );
}

function Columns({ review }: { review: Review }): ReactNode {
  const { me } = useSession();
  const { approval, draft } = review;
  const { command, input } = approval.request;
  const panel = useRef<HTMLDivElement>(null);
  return (
    <div className="review">
      <div className="stack">
        {approval.result && (
          <Card title="Result">
            <Json value={approval.result} />
          </Card>
        )}
        {draft && <EarlierAttempts approval={approval} />}
        {draft && <Findings findings={draft.findings} />}
        {draft && <Claims draftId={draft.id} />}
        {draft && <EarlierText draft={draft} />}
        {draft && <Pack title="The draft" content={draft.content} pdf={<PdfDownload of="draft" {...draft} />} />}
        {!draft && <Asked approval={approval} />}
        {command === "accept_provider_change" && isOpen(approval.state) && (
          <HeldChange name={String(input.name)} asked={String(input.digest)} />
        )}
        {!draft && <EarlierAttempts approval={approval} />}
        {draft?.kind === "pack" && <Changes draft={draft} />}
        <ExactRequest review={review} />
        <RequestProof approval={approval} />
        {mayDecide(review, me.id) && (
          <div className="jump">
            <Button icon="down" onClick={() => panel.current?.focus()}>
              Go to the decision
            </Button>
          </div>
        )}
      </div>
      <div ref={panel} className="review-side stack" tabIndex={-1}>
        <Resolution review={review} />
        <DecisionPanel review={review} />
      </div>
    </div>
  );
}

export function ReviewPage(): ReactNode {
  const { id } = useParams({ from: "/t/$tenant/approvals/$id" });
  const { me } = useSession();
  const { data: review, error, refetch } = useReview(id, me);
  const back = <Back to="">Inbox</Back>;
  if (error instanceof ApiError && error.code === "not_found") {
    return (
      <Page title="Request not found" before={back}>
        <Empty icon="info" title="There is no such request, or it is not yours to see">
          You are signed in as <Text>{me.email}</Text>. Check the link, or sign out and sign in as a reviewer.
        </Empty>
      </Page>
    );
  }
  if (!review) {
    if (!error) return <Loading>Loading the request…</Loading>;
    return (
      <Page title="Request" before={back}>
        <Failure error={error} retry={refetch} />
      </Page>
    );
  }
  const { approval, mismatches } = review;
  return (
    <Page key={id} title={approval.title} before={back} beside={<StateBadge state={approval.state} />}>
      {mismatches.length === 0 && <SummaryLine summary={approval.summary} />}
      {error && (
        <Notice tone="warning" title="This page may be out of date">
          <p>
            <Text>{error.message}</Text> Reload to see how the request stands.
          </p>
        </Notice>
      )}
      {mismatches.length > 0 && <Mismatch mismatches={mismatches} />}
      {approval.state !== "pending" && <RequestOutcome approval={approval} />}
      <AlreadyRan approval={approval} />
      {approval.requester.id === me.id && mismatches.length === 0 && <Run approval={approval} />}
      {!UNSETTLED_STATES.includes(approval.state) && <NextStep review={review} />}
      <Summary approval={approval} />
      <CallerReason reason={approval.requesterReason} />
      <Columns review={review} />
    </Page>
  );
}
