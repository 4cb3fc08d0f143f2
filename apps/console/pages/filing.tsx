import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { type Output, recordTitle } from "#api";
import { useResource, useUnchanging } from "../api/queries.ts";
import { AssembleAgain } from "../filings/draft-status.tsx";
import { Proof } from "../filings/proof.tsx";
import { Pack } from "../pack/pack.tsx";
import { PdfDownload } from "../pack/pdf.tsx";
import { ExportAnswers } from "../records/other-records.tsx";
import { Claims } from "../review/claims.tsx";
import { AUDITORS, isAmong, useSession } from "../session/member.ts";
import { Badge } from "../ui/badge.tsx";
import { Fact } from "../ui/card.tsx";
import { Back, Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

function Filed({ filing }: { filing: Output<"GET /filings/:id"> }): ReactNode {
  const { me } = useSession();
  const { amends, amendmentReason, approvers, approvalId, draftId, digest, approvedAt, filedAt } = filing;
  const draft = useUnchanging("GET /drafts/:id", { params: { id: draftId } });
  return (
    <>
      {filing.amendedBy && (
        <Notice tone="warning" title="This filing was amended">
          <p>
            It stays on the record. <Go to={`filings/${filing.amendedBy}`}>Open the amendment</Go>
          </p>
        </Notice>
      )}
      {amends && (
        <Notice tone="info" title="This is an amendment">
          <p className="comment">
            <Text>{amendmentReason ?? ""}</Text>
          </p>
          <p>
            <Go to={`filings/${amends}`}>The filing that it amends</Go> stays on the record.
          </p>
        </Notice>
      )}
      <dl className="card summary">
        <Fact name="Approved by">
          {approvers.map(({ name, email }) => (
            <p key={email}>
              <Text>{name}</Text>
              <span className="aside">
                <Text>{email}</Text>
              </span>
            </p>
          ))}
        </Fact>
        <Fact name="Approved on">
          <Moment at={approvedAt} />
        </Fact>
        <Fact name="Filed on">
          <Moment at={filedAt} />
        </Fact>
        <Fact name="Digest">
          <Code>{digest}</Code>
        </Fact>
        {(isAmong(me, ["reviewer", ...AUDITORS]) || filing.filedBy === me.id) && (
          <Fact name="Decisions">
            <Go to={`approvals/${approvalId}`}>Open the request</Go>
          </Fact>
        )}
      </dl>
      <div className="sidebar">
        <Proof {...filing} />
        <Loaded query={draft} noun="the pack">
          {({ content }) => (
            <Pack
              title={filing.kind === "pack" ? "The pack" : "The record"}
              content={content}
              pdf={<PdfDownload of="filing" {...filing} />}
            />
          )}
        </Loaded>
      </div>
      <Claims draftId={draftId} />
    </>
  );
}

export function FilingPage(): ReactNode {
  const { id } = useParams({ from: "/t/$tenant/filings/$id" });
  const query = useResource("GET /filings/:id", { params: { id } });
  return (
    <Page
      title={query.data ? recordTitle("Filing", query.data) : "Filing"}
      before={<Back to="filings">Filings</Back>}
      beside={query.data && <Badge tone="good">Filed</Badge>}
      actions={
        query.data && (
          <>
            <ExportAnswers of="filings" record={query.data} />
            <AssembleAgain draft={{ ...query.data, id: query.data.draftId }}>
              {query.data.kind === "pack" ? "Amend" : "Start another from this"}
            </AssembleAgain>
          </>
        )
      }
    >
      <Loaded query={query} noun="the filing">
        {(filing) => <Filed filing={filing} />}
      </Loaded>
    </Page>
  );
}
