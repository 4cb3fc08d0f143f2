import type { ReactNode } from "react";
import { usePaged } from "../api/queries.ts";
import type { RunSummary } from "../api/shapes.ts";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Moment } from "../ui/time.tsx";
import { CAUSES, MotionBadge, tokenWords } from "./states.tsx";

const COLUMNS: Column<RunSummary>[] = [
  {
    heading: "Started",
    cell: ({ id, createdAt }) => (
      <Go to={`runs/${id}`} className="row-link">
        <Moment at={createdAt} />
      </Go>
    ),
  },
  { heading: "State", cell: ({ state }) => <MotionBadge state={state} /> },
  { heading: "Trigger", cell: ({ cause }) => CAUSES[cause] },
  { heading: "Version", cell: ({ version }) => version },
  { heading: "Tokens", cell: ({ tokens }) => tokenWords(tokens) },
];

export function Runs({ name }: { name: string }): ReactNode {
  const runs = usePaged("GET /motions/:name/runs", { params: { name } });
  return (
    <Card title="Runs">
      <PagedList list={runs} noun="runs" empty={<p className="aside">It has not run yet.</p>}>
        {(rows) => <Table label="Runs" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />}
      </PagedList>
    </Card>
  );
}
