import { useMutation } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { ApiError, api } from "../api/client.ts";
import { useUnchanging } from "../api/queries.ts";
import { Pack } from "../pack/pack.tsx";
import { Changes } from "../review/changes.tsx";
import { Findings } from "../review/evidence.tsx";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Back, useGo } from "../ui/go.tsx";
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

export function DraftPage(): ReactNode {
  const { id } = useParams({ from: "/t/$tenant/drafts/$id" });
  const { me } = useSession();
  const go = useGo();
  const query = useUnchanging("GET /drafts/:id", { params: { id } });
  const ask = useMutation({ mutationFn: askToFile, onSuccess: (to) => go(to) });
  const action = query.data && isAmong(me, AUTHORS) && (
    <Button kind="primary" busy={ask.isPending} onClick={() => ask.mutate(id)}>
      Ask to file
    </Button>
  );
  return (
    <Page
      title={query.data ? `Draft for ${query.data.period}` : "Draft"}
      before={<Back to="filings">Filings</Back>}
      actions={action}
    >
      {ask.error && <Refused error={ask.error} />}
      <Loaded query={query} noun="the draft">
        {(draft) => (
          <div className="review">
            <div className="stack">
              <Findings findings={draft.findings} />
              <Pack title="The draft" content={draft.content} />
            </div>
            <Changes draft={draft} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
