import type { ReactNode } from "react";
import { usePaged } from "../api/queries.ts";
import type { ApprovalSummary } from "../api/shapes.ts";
import { RequestTable } from "../review/request-table.tsx";
import { ADMINS, isAmong, useSession } from "../session/member.ts";
import { Advice } from "../settings/advice.tsx";
import { Go } from "../ui/go.tsx";
import { Card, Page } from "../ui/page.tsx";
import { Empty, PagedList } from "../ui/states.tsx";

const isPast = ({ state }: ApprovalSummary): boolean => state !== "pending";

export function InboxPage(): ReactNode {
  const { me } = useSession();
  const pending = usePaged("GET /approvals", { query: { state: "pending" } });
  const past = usePaged("GET /approvals", {}, isPast);
  const nothingWaiting = (
    <Empty icon="inbox" title="Nothing is waiting">
      A request appears here when a host asks for something that needs approval, such as filing a pack. To begin,{" "}
      <Go to="connect">connect a host</Go> or look over the <Go to="documents">documents</Go>.
    </Empty>
  );
  const nothingPast = <p className="aside">Requests move here once they are decided, withdrawn, void or expired.</p>;
  return (
    <Page title="Inbox">
      <div className="inbox stack">
        {isAmong(me, ADMINS) && <Advice />}
        <Card title="Waiting for a decision">
          <PagedList list={pending} noun="pending requests" empty={nothingWaiting}>
            {(rows) => (
              <RequestTable label="Pending requests" columns={["request", "requester", "asked", "left"]} rows={rows} />
            )}
          </PagedList>
        </Card>
        <Card title="Decided and closed">
          <PagedList list={past} noun="past requests" empty={nothingPast}>
            {(rows) => (
              <RequestTable label="Past requests" columns={["request", "requester", "asked", "state"]} rows={rows} />
            )}
          </PagedList>
        </Card>
      </div>
    </Page>
  );
}
