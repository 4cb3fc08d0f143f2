import { type ReactNode, useState } from "react";
import { type ComparedField, excerptOf, type LikeRequests, othersAgreeing } from "#api";
import type { Approval } from "../api/shapes.ts";
import { Proposal } from "../review/proposal.tsx";
import { isProviderCall, ProviderCall } from "../review/provider-call.tsx";
import { AlreadyRan, CallerReason, SummaryLine } from "../review/summary.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Json } from "../ui/json.tsx";
import { Code, Text } from "../ui/text.tsx";
import { TimeLeft } from "../ui/time.tsx";

/** The given fields of one of the compared requests. */
function Fields({ fields, at }: { fields: ComparedField[]; at: number }): ReactNode {
  return (
    <dl className="compared">
      {fields.map((field) => {
        const excerpt = excerptOf(field, at);
        const others = othersAgreeing(field, at);
        if (!excerpt && !others) return null;
        return (
          <Fact key={field.name} name={<Text>{field.name}</Text>}>
            {excerpt ? <Code>{excerpt.text}</Code> : "Not given"}{" "}
            {excerpt?.cut && <span className="aside">({excerpt.cut})</span>}{" "}
            {others && <Badge tone="warning">{`Unlike ${others} others`}</Badge>}
          </Fact>
        );
      })}
    </dl>
  );
}

/** It is drawn only when it is opened, because a hundred inputs can be many megabytes. */
function WholeInput({ approval }: { approval: Approval }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>The whole input</summary>
      {isOpen && (
        <div className="stack">
          <Json value={approval.request.input} />
          {isProviderCall(approval) ? <ProviderCall approval={approval} /> : <Proposal approval={approval} />}
          <p className="aside">
            Digest <Code>{approval.digest}</Code>. <Go to={`approvals/${approval.id}`}>Open its own page</Go>
          </p>
        </div>
      )}
    </details>
  );
}

interface RowProps {
  approval: Approval;
  isChosen: boolean;
  choose(chosen: boolean): void;
  children: ReactNode;
}

function Row({ approval, isChosen, choose, children }: RowProps): ReactNode {
  const { summary, requester, expiresAt, terms, decisions, earlierAttempts, request } = approval;
  const sameInput = JSON.stringify(request.input);
  const wasRejected = earlierAttempts.some(
    ({ state, input }) => state === "rejected" && JSON.stringify(input) === sameInput,
  );
  return (
    <li>
      <label className="check">
        <input type="checkbox" checked={isChosen} onChange={({ target }) => choose(target.checked)} />
        <SummaryLine summary={summary} />
      </label>
      <div className="queued">
        {children}
        <AlreadyRan approval={approval} />
        <CallerReason reason={approval.requesterReason} />
        <p className="badges aside">
          <span>
            <Text>{requester.name}</Text> (<Text>{requester.email}</Text>)
          </span>
          <TimeLeft until={expiresAt} />
          {terms.quorum > 1 && <Badge tone="neutral">{`${decisions.length} of ${terms.quorum} approvals`}</Badge>}
          {terms.requirePasskey && <Badge tone="info">Needs your passkey</Badge>}
          {terms.runOnApproval && <Badge tone="info">Runs once approved</Badge>}
          {wasRejected && <Badge tone="bad">Rejected before</Badge>}
          {Boolean(request.subject.session) && <Badge tone="warning">In an upstream session</Badge>}
        </p>
        <WholeInput approval={approval} />
      </div>
    </li>
  );
}

interface GroupProps {
  group: LikeRequests<Approval>;
  chosen: string[];
  choose(ids: string[], chosen: boolean): void;
}

/** Like requests: once what they share, and then what each has of its own. */
export function Group({ group: { requests, same, differing }, chosen, choose }: GroupProps): ReactNode {
  const ids = requests.map(({ id }) => id);
  const areAllChosen = ids.every((id) => chosen.includes(id));
  const isAlone = requests.length === 1;
  const all = (
    <Button onClick={() => choose(ids, !areAllChosen)}>
      {areAllChosen ? "Select none" : `Select all ${ids.length}`}
    </Button>
  );
  return (
    <Card title={requests[0]?.request.command ?? ""} beside={!isAlone && all}>
      {!isAlone && (
        <div className="part">
          <h3>The same in all {ids.length}</h3>
          {same.length > 0 ? <Fields fields={same} at={0} /> : <p className="aside">They share no argument.</p>}
          <h3>What differs</h3>
          {differing.length === 0 && <p className="aside">Nothing: each would do the same thing again.</p>}
        </div>
      )}
      <ul className="queue">
        {requests.map((approval, at) => (
          <Row
            key={approval.id}
            approval={approval}
            isChosen={chosen.includes(approval.id)}
            choose={(is) => choose([approval.id], is)}
          >
            <Fields fields={isAlone ? same : differing} at={at} />
          </Row>
        ))}
      </ul>
    </Card>
  );
}
