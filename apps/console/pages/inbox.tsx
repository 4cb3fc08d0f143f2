import type { ReactNode } from "react";
import { UNSETTLED_STATES } from "#api";
import { usePaged } from "../api/queries.ts";
import type { ApprovalSummary } from "../api/shapes.ts";
import { RequestTable } from "../review/request-table.tsx";
import { ADMINS, isAmong, useSession } from "../session/member.ts";
import { Advice } from "../settings/advice.tsx";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, PagedList } from "../ui/states.tsx";

const hasEnded = ({ state }: ApprovalSummary): boolean => !UNSETTLED_STATES.includes(state);

export function InboxPage(): ReactNode {
  const { me } = useSession();
  const tasks = usePaged("GET /inbox");
  const waiting = usePaged("GET /inbox", { query: { waitingFor: "others" } });
  const past = usePaged("GET /approvals", {}, hasEnded);
  const nothingToDo = (
    <Empty icon="inbox" title="Nothing is waiting for you">
      A request appears here when it is yours to decide, to run or to mend. To begin,{" "}
      <Go to="connect">connect a host</Go> or look over the <Go to="documents">documents</Go>.
    </Empty>
  );
  const nothingPast = <p className="aside">Requests move here once they have ended.</p>;
  return (
    <Page title="Inbox">
      <div className="inbox stack">
        {isAmong(me, ADMINS) && <Advice />}
        <Card
          title="To do"
          beside={
            tasks.data?.some(({ task }) => task === "decide") && (
              <Go to="queue" className="button primary">
                Review the queue
              </Go>
            )
          }
        >
          <PagedList list={tasks} noun="tasks" empty={nothingToDo}>
            {(rows) => <RequestTable label="To do" columns={["request", "task", "requester", "left"]} rows={rows} />}
          </PagedList>
        </Card>
        {waiting.data?.length !== 0 && (
          <Card title="Waiting for others">
            <PagedList list={waiting} noun="open requests" empty={null}>
              {(rows) => (
                <RequestTable
                  label="Waiting for others"
                  columns={["request", "state", "requester", "left"]}
                  rows={rows}
                />
              )}
            </PagedList>
          </Card>
        )}
        <Card title="Ended">
          <PagedList list={past} noun="past requests" empty={nothingPast}>
            {(rows) => (
              <RequestTable label="Past requests" columns={["request", "state", "requester", "asked"]} rows={rows} />
            )}
          </PagedList>
        </Card>
      </div>
    </Page>
  );
}
