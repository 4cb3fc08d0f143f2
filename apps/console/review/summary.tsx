import type { ReactNode } from "react";
import type { Approval } from "../api/shapes.ts";
import { Fact } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Person } from "../ui/person.tsx";
import { Text } from "../ui/text.tsx";
import { Moment, TimeLeft } from "../ui/time.tsx";
import { isOpen, STATES } from "./states.tsx";

export function Summary({ approval }: { approval: Approval }): ReactNode {
  const { requester, client, state, createdAt, expiresAt, closedAt } = approval;
  const { motion } = approval.request;
  return (
    <dl className="card summary">
      <Fact name="Asked by">
        <Person name={requester.name} email={requester.email} />
      </Fact>
      {motion ? (
        <Fact name="From the motion">
          <Go to={`motions/${motion.name}`}>
            <Text>{motion.name}</Text>
          </Go>
          <span className="aside">
            Version {motion.version}, step <Text>{motion.step}</Text> of <Go to={`runs/${motion.run}`}>this run</Go>
          </span>
        </Fact>
      ) : client.id === "countersign-console" ? (
        <Fact name="From">The console</Fact>
      ) : (
        <Fact name="From the host">
          “<Text>{client.name}</Text>”<span className="aside">It chose this name itself</span>
        </Fact>
      )}
      <Fact name="Asked on">
        <Moment at={createdAt} />
      </Fact>
      {isOpen(state) ? (
        <Fact name="Time left">
          <TimeLeft until={expiresAt} />
          <span className="aside">
            Until <Moment at={expiresAt} />
          </span>
        </Fact>
      ) : (
        <Fact name="Closed on">
          <Moment at={closedAt ?? expiresAt} />
        </Fact>
      )}
    </dl>
  );
}

/** What became of a request that is no longer pending. */
export function RequestOutcome({
  approval: { state, reason, resolution, lateAnswer },
}: {
  approval: Approval;
}): ReactNode {
  const { tone, headline, next } = STATES[state];
  const contradicted = lateAnswer && lateAnswer !== resolution?.outcome;
  return (
    <Notice tone={contradicted ? "warning" : tone} title={headline}>
      {reason && (
        <p className="comment">
          <Text>{reason}</Text>
        </p>
      )}
      <p>{resolution ? "Its outcome was lost, and a reviewer recorded what happened." : next}</p>
      {lateAnswer && (
        <p>
          The service's own answer came later: the call {lateAnswer === "done" ? "succeeded" : "failed"}.
          {contradicted && " That is not what the reviewer found, so look at the service again."}
        </p>
      )}
    </Notice>
  );
}

/** Tells a reviewer that approving makes the same thing happen a second time. */
export function AlreadyRan({ approval: { alreadyRan } }: { approval: Approval }): ReactNode {
  if (!alreadyRan) return null;
  return (
    <Notice tone="warning" title="The same call has already run">
      <p>
        It ran on <Moment at={alreadyRan.at} />, under{" "}
        <Go to={`approvals/${alreadyRan.approvalId}`}>an earlier request</Go>. This request is for another run.
      </p>
    </Notice>
  );
}

export function SummaryLine({ summary }: { summary: string }): ReactNode {
  return (
    <span className="summary-line">
      <Text>{summary}</Text>
    </span>
  );
}

/** The caller's own words. They are never shown without this label. */
export function CallerReason({ reason }: { reason: string | null }): ReactNode {
  if (!reason) return null;
  return (
    <figure className="caller-reason">
      <figcaption>Unverified: the reason that the requester, or their model, gave</figcaption>
      <blockquote>
        <Text>{reason}</Text>
      </blockquote>
    </figure>
  );
}

export function Mismatch({ mismatches }: { mismatches: string[] }): ReactNode {
  return (
    <Notice tone="bad" title="Do not rely on this page: it does not match the digest" announce>
      <p>{mismatches.join(" ")}</p>
      <p>Reload the page. If this stays, tell your operator, who should verify the ledger.</p>
    </Notice>
  );
}
