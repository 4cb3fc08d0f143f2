import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import type { Connection } from "../api/shapes.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";

export function ConnectionBadge({ connected, usable }: Connection): ReactNode {
  if (!usable) return <Badge tone="warning">Connected, but not allowed</Badge>;
  return connected ? <Badge tone="good">Connected</Badge> : <Badge tone="neutral">Not connected</Badge>;
}

const COLUMNS: Column<Connection>[] = [
  {
    heading: "Provider",
    cell: ({ provider }) => (
      <Go to={`connections/${provider}`}>
        <Text>{provider}</Text>
      </Go>
    ),
  },
  { heading: "Your account", cell: (connection) => <ConnectionBadge {...connection} /> },
];

export function Connections(): ReactNode {
  return (
    <Card title="Your accounts at other services">
      <Loaded query={useAll("GET /connections")} noun="your connections">
        {(rows) =>
          rows.length > 0 ? (
            <Table label="Connections" columns={COLUMNS} rows={rows} keyOf={({ provider }) => provider} />
          ) : (
            <p className="aside">No provider that you may use takes your own account.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
