import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { InboxItem } from "#api";
import type { ApprovalSummary } from "../api/shapes.ts";
import { useSession } from "../session/member.ts";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Moment, TimeLeft } from "../ui/time.tsx";
import { isOpen, StateBadge } from "./states.tsx";
import { SummaryLine } from "./summary.tsx";

type Row = ApprovalSummary & Partial<Pick<InboxItem, "task">>;

const TASKS: Record<NonNullable<InboxItem["task"]>, string> = {
  decide: "Decide",
  run: "Run it",
  resolve: "Find out what happened",
  follow_up: "Mend or dismiss",
};

function Task({ task, state }: Row): ReactNode {
  return (
    <span className="badges">
      {state !== "pending" && <StateBadge state={state} />}
      {task && <strong>{TASKS[task]}</strong>}
    </span>
  );
}

function RequestLink({ id, children }: { id: string; children: ReactNode }): ReactNode {
  const { me } = useSession();
  return (
    <Link to="/t/$tenant/approvals/$id" params={{ tenant: me.tenant.slug, id }} className="row-link">
      {children}
    </Link>
  );
}

const COLUMNS = {
  request: {
    heading: "Request",
    cell: ({ id, title, summary }) => (
      <>
        <RequestLink id={id}>
          <Text>{title}</Text>
        </RequestLink>
        <SummaryLine summary={summary} />
      </>
    ),
  },
  attempt: {
    heading: "Asked on",
    cell: ({ id, createdAt, summary }) => (
      <>
        <RequestLink id={id}>
          <Moment at={createdAt} />
        </RequestLink>
        <SummaryLine summary={summary} />
      </>
    ),
  },
  requester: { heading: "Asked by", cell: ({ requester }) => <Text>{requester.name}</Text> },
  asked: { heading: "Asked on", cell: ({ createdAt }) => <Moment at={createdAt} /> },
  left: {
    heading: "Time left",
    cell: ({ state, expiresAt }) => (isOpen(state) ? <TimeLeft until={expiresAt} /> : "No deadline"),
  },
  task: { heading: "Next step", cell: (row) => <Task {...row} /> },
  state: { heading: "State", cell: ({ state }) => <StateBadge state={state} /> },
  reason: { heading: "Reason", cell: ({ reason }) => <Text>{reason ?? "None given"}</Text> },
} satisfies Record<string, Column<Row>>;

interface RequestTableProps {
  label: string;
  columns: (keyof typeof COLUMNS)[];
  rows: Row[];
}

export function RequestTable({ label, columns, rows }: RequestTableProps): ReactNode {
  return <Table label={label} columns={columns.map((name) => COLUMNS[name])} rows={rows} keyOf={({ id }) => id} />;
}
