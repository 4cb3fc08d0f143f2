import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useResource } from "../api/queries.ts";
import type { WholeMotion } from "../api/shapes.ts";
import { KitNotice } from "../motions/kit.tsx";
import { Runs } from "../motions/runs.tsx";
import { MotionBadge } from "../motions/states.tsx";
import { Switches } from "../motions/switches.tsx";
import { Versions } from "../motions/versions.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Back } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";
import { Person } from "../ui/person.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

function Details(motion: WholeMotion): ReactNode {
  const { name, state, reason, author, activeVersion, latestVersion, nextAt, webhook } = motion;
  return (
    <>
      {reason && (
        <Notice tone="warning" title={state === "paused" ? "This motion is paused" : "Its last run could not start"}>
          <p>
            <Text>{reason}</Text>
          </p>
        </Notice>
      )}
      <dl className="card summary">
        <Fact name="Name">
          <Code>{name}</Code>
        </Fact>
        <Fact name="Runs as">
          <Person name={author.name} email={author.email} />
        </Fact>
        <Fact name="Version in use">{state === "off" ? "None" : `${activeVersion} of ${latestVersion}`}</Fact>
        <Fact name="Next due">{nextAt ? <Moment at={nextAt} /> : "Not scheduled"}</Fact>
      </dl>
      <Versions key={`${name} ${latestVersion}`} {...motion} />
      {webhook && (
        <Card title="Webhook">
          <p>Post JSON to this address, signed as Standard Webhooks describes. Only you are shown the secret.</p>
          <Copyable name="the address">{webhook.url}</Copyable>
          <details>
            <summary>Signing secret</summary>
            <Copyable name="the secret">{webhook.secret}</Copyable>
          </details>
        </Card>
      )}
      <Runs name={name} />
    </>
  );
}

export function MotionPage(): ReactNode {
  const { name } = useParams({ from: "/t/$tenant/motions/$name" });
  const query = useResource("GET /motions/:name", { params: { name } });
  const motion = query.data;
  return (
    <Page
      title={motion?.title ?? "Motion"}
      before={<Back to="motions">Motions</Back>}
      beside={motion && <MotionBadge state={motion.state} />}
      actions={motion && <Switches {...motion} />}
    >
      <KitNotice />
      <Loaded query={query} noun="the motion">
        {(found) => <Details {...found} />}
      </Loaded>
    </Page>
  );
}
