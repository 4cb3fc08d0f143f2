import { type ReactNode, useMemo, useRef, useState } from "react";
import { likeRequests } from "#api";
import { type Choice, keptChoice } from "../queue/decide.ts";
import { Group } from "../queue/group.tsx";
import { type Queue, useQueue } from "../queue/load.ts";
import { BatchPanel } from "../queue/panel.tsx";
import { RequestTable } from "../review/request-table.tsx";
import { useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Back } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";

function Requests({ queue: { together, apart, behind } }: { queue: Queue }): ReactNode {
  const { me } = useSession();
  const [choice, setChoice] = useState<Choice>(() => keptChoice(me).read() ?? { ids: [], comment: "" });
  const groups = useMemo(() => likeRequests(together), [together]);
  const panel = useRef<HTMLDivElement>(null);
  const chosen = together.filter(({ id }) => choice.ids.includes(id));

  function change(next: Choice): void {
    setChoice(next);
    keptChoice(me).write(next);
  }
  function choose(ids: string[], isChosen: boolean): void {
    const others = choice.ids.filter((id) => !ids.includes(id));
    change({ comment: choice.comment, ids: isChosen ? [...others, ...ids] : others });
  }

  return (
    <div className="review">
      <div className="stack">
        {together.length + apart.length === 0 && (
          <Empty icon="inbox" title="Nothing is waiting for your decision">
            A request appears here when you may decide it.
          </Empty>
        )}
        {groups.map((group) => (
          <Group key={group.requests[0]?.request.definition} group={group} chosen={choice.ids} choose={choose} />
        ))}
        {apart.length > 0 && (
          <Card title="To decide on their own pages">
            <RequestTable
              label="To decide on their own pages"
              columns={["request", "requester", "left"]}
              rows={apart}
            />
          </Card>
        )}
        {behind > 0 && <p className="aside">These are the oldest. {behind} more will follow as you decide them.</p>}
        {chosen.length > 0 && (
          <div className="jump">
            <Button icon="down" onClick={() => panel.current?.focus()}>
              Go to the decision
            </Button>
          </div>
        )}
      </div>
      <div ref={panel} className="review-side stack" tabIndex={-1}>
        <BatchPanel approvals={chosen} choice={choice} change={change} />
      </div>
    </div>
  );
}

export function QueuePage(): ReactNode {
  const { me } = useSession();
  return (
    <Page title="Review the queue" before={<Back to="">Inbox</Back>}>
      <Loaded query={useQueue(me)} noun="the requests">
        {(queue) => <Requests queue={queue} />}
      </Loaded>
    </Page>
  );
}
