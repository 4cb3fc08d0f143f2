import type { ReactNode } from "react";
import type { WorkflowView } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { ADMINS, isAmong, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Go } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { WorkflowTabs } from "../workflows/tabs.tsx";

const COLUMNS: Column<WorkflowView>[] = [
  {
    heading: "Workflow",
    cell: ({ name, title }) => (
      <Go to={`workflows/own/${name}`}>
        <Text>{title}</Text>
      </Go>
    ),
  },
  { heading: "Name", cell: ({ name }) => <Code>{name}</Code> },
  { heading: "Description", cell: ({ description }) => <Text>{description}</Text> },
  { heading: "Tokens", cell: ({ tokens }) => tokens },
];

const REMOVAL: Column<WorkflowView> = {
  heading: "Change",
  cell: ({ name, title }) => (
    <Ask
      label="Delete"
      about={title}
      title={`Delete ${title}?`}
      submit="Delete"
      danger
      send={() => api.call("DELETE /workflows/:name", { params: { name } })}
    >
      <p>Hosts lose it at once. The documents that it links stay.</p>
    </Ask>
  ),
};

export function WorkflowsPage(): ReactNode {
  const admin = isAmong(useSession().me, ADMINS);
  const add = admin && (
    <Go to="workflows/new" className="button plain">
      New workflow
    </Go>
  );
  return (
    <Page title="Workflows">
      <WorkflowTabs />
      <Card title="Your own workflows" beside={add}>
        <Loaded query={useAll("GET /workflows")} noun="the workflows">
          {(rows) =>
            rows.length > 0 ? (
              <Table
                label="Workflows"
                columns={admin ? [...COLUMNS, REMOVAL] : COLUMNS}
                rows={rows}
                keyOf={({ name }) => name}
              />
            ) : (
              <Empty icon="quote" title="There are none yet">
                A workflow is a prompt that a person picks in their host, with links to the documents that it needs.
                Hosts are offered it as soon as an admin saves it.
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
