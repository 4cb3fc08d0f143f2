import { type ReactNode, useState } from "react";
import type { CallView } from "#api";
import { api } from "../api/client.ts";
import { usePaged } from "../api/queries.ts";
import { FILTERS, type Filter, Filters } from "../calls/filters.tsx";
import { SiemStatus, useSiem } from "../calls/siem-status.tsx";
import { Usage } from "../calls/usage.tsx";
import { AUDITORS, useSession } from "../session/member.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Download } from "../ui/download.tsx";
import { Go, useAddress } from "../ui/go.tsx";
import { Json } from "../ui/json.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded, PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

function Outcome({ outcome, rule, approvalId, repeat }: CallView): ReactNode {
  return (
    <>
      <Badge tone={outcome === "ok" ? "good" : "warning"}>
        <Text>{repeat ? `${outcome}, a repeat` : outcome}</Text>
      </Badge>
      {rule && (
        <p className="aside">
          Rule: <Text>{rule}</Text>
        </p>
      )}
      {approvalId && (
        <p>
          <Go to={`approvals/${approvalId}`}>Its request</Go>
        </p>
      )}
    </>
  );
}

const COLUMNS: Column<CallView>[] = [
  { heading: "When", cell: ({ at }) => <Moment at={at} /> },
  {
    heading: "Who",
    cell: ({ member, client, address }) => (
      <>
        <Text>{member.email || member.id}</Text>
        <p className="aside">
          <Text>{[client.name ?? client.id, address].filter(Boolean).join(", ")}</Text>
        </p>
      </>
    ),
  },
  {
    heading: "Command",
    cell: (call) => (
      <details>
        <summary>
          <Code>{call.kind === "command" ? call.command : `${call.kind} ${call.command}`}</Code>
        </summary>
        <Json value={call} />
      </details>
    ),
  },
  { heading: "Outcome", cell: (call) => <Outcome {...call} /> },
  { heading: "Took", cell: ({ durationMs }) => (durationMs === null ? "" : `${durationMs.toLocaleString()} ms`) },
];

function Records({ filter }: { filter: Filter }): ReactNode {
  const none = (
    <Empty icon="info" title="No call matches">
      Widen the dates, or clear the filters.
    </Empty>
  );
  return (
    <PagedList list={usePaged("GET /calls", { query: filter })} noun="calls" empty={none}>
      {(rows) => <Table label="Calls" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />}
    </PagedList>
  );
}

function Calls(): ReactNode {
  const { slug } = useSession().me.tenant;
  const [filter, setFilter] = useAddress(FILTERS);
  const [showsUse, setShowsUse] = useState(false);
  const actions = (
    <div className="actions">
      <Button onClick={() => setShowsUse(!showsUse)}>{showsUse ? "Show the calls" : "Show use"}</Button>
      <Download filename={`${slug}-calls.csv`} from={() => api.send("GET /calls/export", { query: filter })}>
        Export CSV
      </Download>
    </div>
  );
  return (
    <div className="calls stack">
      <Card title={showsUse ? "Use by command and team" : "Calls, newest first"} beside={actions}>
        <Filters filter={filter} onFilter={setFilter} />
        {showsUse ? <Usage filter={filter} /> : <Records filter={filter} />}
      </Card>
      <Card title="SIEM">
        <Loaded query={useSiem()} noun="the SIEM">
          {({ value }) => <SiemStatus siem={value} />}
        </Loaded>
      </Card>
    </div>
  );
}

export function CallsPage(): ReactNode {
  return (
    <Page title="Calls">
      <OnlyFor roles={AUDITORS}>
        <Calls />
      </OnlyFor>
    </Page>
  );
}
