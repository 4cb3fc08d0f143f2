import { type ReactNode, useState } from "react";
import type { Usage as Counts, UsageQuery } from "#api";
import { useUnchanging } from "../api/queries.ts";
import { Select } from "../ui/field.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import type { Filter } from "./filters.tsx";

type Row = Counts["items"][number];

const COMMAND: Column<Row> = { heading: "Command", cell: ({ command }) => <Code>{command ?? ""}</Code> };
const TEAM: Column<Row> = {
  heading: "Team",
  cell: ({ team }) => (team === null ? <i>No team</i> : <Text>{team}</Text>),
};
const NAMES = { command: [COMMAND], team: [TEAM], both: [COMMAND, TEAM] };

const COUNTS: Column<Row>[] = [
  { heading: "Calls", cell: ({ calls }) => calls.toLocaleString() },
  { heading: "Not ok", cell: ({ notOk }) => notOk.toLocaleString() },
  { heading: "Members", cell: ({ members }) => members.toLocaleString() },
];

/** Counting reads every record of the period, so it is not repeated whenever the window gets the focus. */
export function Usage({ filter: { kind: _kind, ...filter } }: { filter: Filter }): ReactNode {
  const [by, setBy] = useState<UsageQuery["by"]>("command");
  return (
    <>
      <Select label="Count by" value={by} onChange={({ target }) => setBy(target.value as UsageQuery["by"])}>
        <option value="command">Command</option>
        <option value="team">Team</option>
        <option value="both">Command and team</option>
      </Select>
      <Loaded query={useUnchanging("GET /calls/usage", { query: { ...filter, by } })} noun="the counts">
        {({ from, items, isCut }) => (
          <>
            <p className="aside">
              {items.length === 0 ? "No command was called" : "Calls of commands"} since <Moment at={from} />. A call
              counts for each team that its member was in.{isCut && " Rows with fewer calls are left out."}
            </p>
            {items.length > 0 && (
              <Table
                label="Use"
                columns={[...NAMES[by], ...COUNTS]}
                rows={items}
                keyOf={({ command, team }) => JSON.stringify([command, team])}
              />
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
