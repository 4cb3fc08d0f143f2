import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useChange, usePaged } from "../api/queries.ts";
import type { ApprovalSummary } from "../api/shapes.ts";
import { isOpen, STATES } from "../review/states.tsx";
import { Button } from "../ui/button.tsx";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Text } from "../ui/text.tsx";

function Asked({ request, announce }: { request: ApprovalSummary; announce: boolean }): ReactNode {
  const { id, state, input, requester, reason } = request;
  const { tone, headline } = STATES[state];
  return (
    <Notice tone={tone} title={headline} announce={announce}>
      <p>
        <Text>{requester.name}</Text> asked to turn on version {Number(input.version)}.{" "}
        <Go to={`approvals/${id}`}>Open the request</Go>
      </p>
      {reason && (
        <p className="comment">
          <Text>{reason}</Text>
        </p>
      )}
    </Notice>
  );
}

interface TurnOnProps {
  name: string;
  version: number;
  /** Whether this member could ask to turn this version on. */
  mayAsk: boolean;
}

/** The motion's open requests, what became of the last for this version, and the button that asks. */
export function TurnOn({ name, version, mayAsk }: TurnOnProps): ReactNode {
  const { data: requests = [], isPending } = usePaged("GET /approvals", { query: { command: "enable_motion", name } });
  const enable = useChange(() =>
    api.call("POST /commands/:name", { params: { name: "enable_motion" }, body: { name, version } }),
  );
  const last = requests.find(({ input }) => input.version === version);
  const shown = requests.filter((one) => isOpen(one.state) || (one === last && mayAsk && one.state !== "done"));
  // After a rejection, the way to ask again is on the request's page.
  const offered = mayAsk && !isPending && !(last && (isOpen(last.state) || last.state === "rejected"));
  return (
    <>
      {shown.map((request) => (
        <Asked key={request.id} request={request} announce={request === last && !enable.isIdle} />
      ))}
      {offered && (
        <div className="actions">
          <Button kind="primary" busy={enable.isPending} onClick={() => enable.mutate()}>
            Turn on version {version}
          </Button>
          <p className="aside">A reviewer must approve. It then runs as you.</p>
        </div>
      )}
      {offered && enable.error && <Refused error={enable.error} />}
    </>
  );
}
