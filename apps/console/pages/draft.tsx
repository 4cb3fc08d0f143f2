import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { type DraftStatus, recordTitle } from "#api";
import { ApiError, api } from "../api/client.ts";
import { useChange, useUnchanging } from "../api/queries.ts";
import { AssembleAgain, DRAFT_STATES, DraftBadge, Obstacle, useDraftStatus } from "../filings/draft-status.tsx";
import { Pack } from "../pack/pack.tsx";
import { PdfDownload } from "../pack/pdf.tsx";
import { ExportAnswers } from "../records/other-records.tsx";
import { Changes } from "../review/changes.tsx";
import { Claims } from "../review/claims.tsx";
import { EarlierText } from "../review/earlier.tsx";
import { Findings } from "../review/evidence.tsx";
import { StateBadge } from "../review/states.tsx";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Back, Go, useGo } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

/** Gives the page to go to: the request or, if it was approved already, the filing. */
async function askToFile(id: string): Promise<string> {
  try {
    const filed = await api.call("POST /commands/:name", {
      params: { name: "file_compliance_pack" },
      body: { draft_id: id },
    });
    return `filings/${filed.filing_id}`;
  } catch (error) {
    if (error instanceof ApiError && error.code === "approval_required") return `approvals/${error.approvalId}`;
    throw error;
  }
}

function Standing(status: DraftStatus): ReactNode {
  const { state, request, filingId } = status;
  const { tone, headline } = DRAFT_STATES[state];
  return (
    <Notice tone={tone} title={headline}>
      {/* The findings come next, and say what blocks it. */}
      {state !== "blocked" && <Obstacle {...status} />}
      {filingId && (
        <p>
          <Go to={`filings/${filingId}`}>Open the filing</Go>
        </p>
      )}
      {request && (
        <p>
          <Go to={`approvals/${request.id}`}>Open the request</Go> <StateBadge state={request.state} />
        </p>
      )}
    </Notice>
  );
}

export function DraftPage(): ReactNode {
  const { id } = useParams({ from: "/t/$tenant/drafts/$id" });
  const { me } = useSession();
  const go = useGo();
  const query = useUnchanging("GET /drafts/:id", { params: { id } });
  const standing = useDraftStatus(id);
  const state = standing.data?.state;
  const ask = useChange(async () => go(await askToFile(id)));
  const actions = query.data && state && state !== "filed" && (
    <>
      <ExportAnswers of="drafts" record={query.data} />
      <AssembleAgain draft={query.data} />
      {state === "ready" && isAmong(me, AUTHORS) && (
        <Button kind="primary" busy={ask.isPending} onClick={() => ask.mutate()}>
          Ask to file
        </Button>
      )}
    </>
  );
  return (
    <Page
      title={query.data ? recordTitle("Draft", query.data) : "Draft"}
      before={<Back to="filings">Filings</Back>}
      beside={standing.data && <DraftBadge {...standing.data} />}
      actions={actions}
    >
      {/* In any other state, the draft's standing says what came of asking. */}
      {ask.error && state === "ready" && <Refused error={ask.error} />}
      <Loaded query={query} noun="the draft">
        {(draft) => (
          <>
            <Loaded query={standing} noun="its state">
              {(status) => <Standing {...status} />}
            </Loaded>
            <div className="review">
              <div className="stack">
                <Findings findings={draft.findings} />
                <Claims draftId={draft.id} />
                <EarlierText draft={draft} />
                <Pack title="The draft" content={draft.content} pdf={<PdfDownload of="draft" {...draft} />} />
              </div>
              {draft.kind === "pack" && <Changes draft={draft} />}
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
