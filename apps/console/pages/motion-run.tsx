import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { keepFresh } from "../api/queries.ts";
import type { Run } from "../api/shapes.ts";
import { Retry } from "../motions/retry.tsx";
import { CAUSES, labelOf, MotionBadge, tokenWords, toneOf } from "../motions/states.tsx";
import { Steps } from "../motions/steps.tsx";
import { Value } from "../motions/value.tsx";
import { useVersion } from "../motions/versions.tsx";
import { useSession } from "../session/member.ts";
import { Card, Fact } from "../ui/card.tsx";
import { Back } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";
import { count, Moment } from "../ui/time.tsx";

const WATCH_MS: Partial<Record<Run["state"], number>> = {
  queued: 500,
  running: 1_000,
  waiting: 5_000,
  unknown: 15_000,
};

function Details({ run }: { run: Run }): ReactNode {
  const { state, reason, cause, version, createdAt, endedAt, tokens, modelCalls } = run;
  const author = useVersion(run.motion, version).data?.author;
  const isOwn = useSession().me.id === author?.id;
  return (
    <>
      {reason && (
        <Notice tone={toneOf(state)} title={labelOf(state)}>
          <p>
            <Text>{reason}</Text>
          </p>
        </Notice>
      )}
      {isOwn && <Retry {...run} />}
      <dl className="card summary">
        <Fact name="Trigger">
          {CAUSES[cause]}
          <span className="aside">Version {version}</span>
        </Fact>
        <Fact name="Started">
          <Moment at={createdAt} />
        </Fact>
        <Fact name="Ended">{endedAt ? <Moment at={endedAt} /> : "Not yet"}</Fact>
        <Fact name="Tokens">
          {tokenWords(tokens)}
          <span className="aside">{count(modelCalls, "model call")}</span>
        </Fact>
      </dl>
      {isOwn && (
        <div className="pair">
          <Card title="Trigger">
            <Value name="trigger" value={run.trigger} />
          </Card>
          <Card title="Output">
            {state === "done" ? (
              <Value name="output" value={run.output} />
            ) : (
              <p className="aside">A run has output once it is done.</p>
            )}
          </Card>
        </div>
      )}
      {author && !isOwn && (
        <p className="aside">
          It ran as <Text>{author.name}</Text>, who alone is shown its data.
        </p>
      )}
      <Steps run={run} isOwn={isOwn} />
    </>
  );
}

export function MotionRunPage(): ReactNode {
  const { id } = useParams({ from: "/t/$tenant/runs/$id" });
  const query = useQuery({
    queryKey: ["GET /runs/:id", id],
    queryFn: () => api.call("GET /runs/:id", { params: { id } }),
    refetchInterval: ({ state: { data } }) => (data && keepFresh() && WATCH_MS[data.state]) || false,
  });
  const run = query.data;
  return (
    <Page
      title={run ? `A run of ${run.motion}` : "Run"}
      before={run ? <Back to={`motions/${run.motion}`}>The motion</Back> : <Back to="motions">Motions</Back>}
      beside={<span role="status">{run && <MotionBadge state={run.state} />}</span>}
    >
      <Loaded query={query} noun="the run">
        {(found) => <Details key={id} run={found} />}
      </Loaded>
    </Page>
  );
}
