import type { ReactNode } from "react";
import type { Item } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";

type Kit = Item<"GET /kits">;

function Switch({ name, title, enabled }: Kit): ReactNode {
  const label = enabled ? "Turn off" : "Turn on";
  return (
    <Ask
      label={label}
      about={title}
      title={`${label} ${title}?`}
      submit={label}
      danger={enabled}
      send={() => api.call("PUT /kits/:name", { params: { name }, body: { enabled: !enabled } })}
    >
      <p>
        {enabled
          ? "Hosts lose its prompts, resources and tools at once. What it has stored is kept."
          : "Hosts are offered its prompts, resources and tools at once."}
      </p>
    </Ask>
  );
}

const COLUMNS: Column<Kit>[] = [
  { heading: "Kit", cell: ({ title }) => <Text>{title}</Text> },
  { heading: "What it does", cell: ({ description }) => <Text>{description}</Text> },
  {
    heading: "State",
    cell: ({ enabled }) => <Badge tone={enabled ? "good" : "neutral"}>{enabled ? "On" : "Off"}</Badge>,
  },
  { heading: "Change", cell: (kit) => <Switch {...kit} /> },
];

export function Kits(): ReactNode {
  return (
    <Card title="Kits">
      <Loaded query={useAll("GET /kits")} noun="the kits">
        {(rows) => <Table label="Kits" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />}
      </Loaded>
    </Card>
  );
}
