import type { ReactNode } from "react";
import type { Output } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { useSession } from "../session/member.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

type Status = Output<"GET /notifications">["mail"];

const STATES: Record<Status["state"], [label: string, tone: Tone]> = {
  off: ["Not set up", "warning"],
  untried: ["Not tried yet", "neutral"],
  working: ["Working", "good"],
  failing: ["Failing", "bad"],
};

export function Mail({ mail: { state, lastSentAt, lastFailure } }: { mail: Status }): ReactNode {
  const { me } = useSession();
  const test = useChange(() => api.call("POST /notifications/email/test"));
  const [label, tone] = STATES[state];
  const failure = lastFailure && (
    <>
      To <Text>{lastFailure.recipient}</Text>, on <Moment at={lastFailure.at} />. <Text>{lastFailure.error}</Text>
    </>
  );
  return (
    <Card title="Email" beside={<Badge tone={tone}>{label}</Badge>}>
      <p>
        A notification says that a request was opened, is about to expire, was decided, became void or was filed. It
        carries a link and no content, and grants nothing.
      </p>
      {state === "off" && (
        <p className="aside">No email is sent until your operator gives Countersign an SMTP server.</p>
      )}
      {state === "failing" && (
        <Notice tone="bad" title="The last mail was not sent" announce={test.isSuccess}>
          <p>{failure}</p>
        </Notice>
      )}
      {lastSentAt && (
        <p className="aside">
          The mail server last took a message on <Moment at={lastSentAt} />.
        </p>
      )}
      {state === "working" && failure && <p className="aside">An earlier mail was not sent. {failure}</p>}
      {test.data?.ok && state === "working" && (
        <Notice tone="good" title="The mail server took the test" announce>
          <p>
            Look for it at <Text>{me.email}</Text>.
          </p>
        </Notice>
      )}
      {test.error && <Refused error={test.error} />}
      {state !== "off" && (
        <div className="actions">
          <Button busy={test.isPending} onClick={() => test.mutate()}>
            Mail me a test
          </Button>
        </div>
      )}
    </Card>
  );
}
