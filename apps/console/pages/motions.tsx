import type { ReactNode } from "react";
import { usePaged } from "../api/queries.ts";
import type { Motion } from "../api/shapes.ts";
import { KitNotice } from "../motions/kit.tsx";
import { MotionBadge } from "../motions/states.tsx";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

const COLUMNS: Column<Motion>[] = [
  {
    heading: "Motion",
    cell: ({ name, title }) => (
      <>
        <Go to={`motions/${name}`} className="row-link">
          <Text>{title}</Text>
        </Go>
        <p className="aside">
          <Text>{name}</Text>
        </p>
      </>
    ),
  },
  {
    heading: "State",
    cell: ({ state, reason }) => (
      <>
        <MotionBadge state={state} />
        {reason && (
          <p className="aside">
            <Text>{reason}</Text>
          </p>
        )}
      </>
    ),
  },
  {
    heading: "Version",
    cell: ({ state, activeVersion, latestVersion }) =>
      state === "off" || activeVersion === latestVersion ? latestVersion : `${activeVersion} of ${latestVersion}`,
  },
  { heading: "Runs as", cell: ({ author }) => <Text>{author.name}</Text> },
  { heading: "Next due", cell: ({ nextAt }) => (nextAt ? <Moment at={nextAt} /> : "Not scheduled") },
];

export function MotionsPage(): ReactNode {
  const compose = isAmong(useSession().me, AUTHORS) && (
    <Go to="compose" className="button primary">
      Compose a motion
    </Go>
  );
  const empty = (
    <Empty icon="clock" title="There are no motions yet">
      A motion is a fixed list of commands that runs on a schedule, on a change or by hand, with no model choosing them.
    </Empty>
  );
  return (
    <Page title="Motions" actions={compose}>
      <KitNotice />
      <Card title="All motions">
        <PagedList list={usePaged("GET /motions")} noun="motions" empty={empty}>
          {(rows) => <Table label="Motions" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />}
        </PagedList>
      </Card>
    </Page>
  );
}
