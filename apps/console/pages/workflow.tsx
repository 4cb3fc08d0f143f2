import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { WorkflowView } from "#api";
import { useAll } from "../api/queries.ts";
import { ADMINS, isAmong, useSession } from "../session/member.ts";
import { Card, Fact } from "../ui/card.tsx";
import { Back } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Code, Text, Verbatim } from "../ui/text.tsx";
import { WorkflowEditor } from "../workflows/editor.tsx";

function Reading({ name, description, text, resources, arguments: asked }: WorkflowView): ReactNode {
  return (
    <Card title="What a host gets">
      <dl className="facts">
        <Fact name="Name">
          <Code>{name}</Code>
        </Fact>
        <Fact name="Description">
          <Text>{description}</Text>
        </Fact>
        <Fact name="Asks for">
          <Text>{asked.map(({ label }) => label).join(", ") || "Nothing"}</Text>
        </Fact>
        <Fact name="Links">
          <Text>{resources.join(", ") || "Nothing"}</Text>
        </Fact>
      </dl>
      <Verbatim>{text}</Verbatim>
    </Card>
  );
}

export function WorkflowPage(): ReactNode {
  const { name } = useParams({ strict: false });
  const admin = isAmong(useSession().me, ADMINS);
  const query = useAll("GET /workflows");
  const stored = query.data?.find((workflow) => workflow.name === name);
  return (
    <Page title={name ? (stored?.title ?? "Workflow") : "New workflow"} before={<Back to="workflows">Workflows</Back>}>
      <Loaded query={query} noun="the workflow">
        {() => {
          if (name && !stored) {
            return (
              <Empty icon="info" title="There is no such workflow">
                It may have been deleted.
              </Empty>
            );
          }
          if (stored && !admin) return <Reading {...stored} />;
          return (
            <OnlyFor roles={ADMINS}>
              <WorkflowEditor key={name} name={name} />
            </OnlyFor>
          );
        }}
      </Loaded>
    </Page>
  );
}
