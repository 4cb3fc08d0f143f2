import type { ReactNode } from "react";
import { Fact } from "../ui/card.tsx";
import { Json } from "../ui/json.tsx";
import { Notice } from "../ui/notice.tsx";
import { Code } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

interface ShownCall {
  command: string;
  /** A long one is the start of its JSON. */
  input: unknown;
}

export interface SessionFacts {
  writeCount: number;
  writes: (ShownCall & { at: string; outcome: "done" | "failed" | "unknown" })[];
  otherRequestCount: number;
  otherRequests: (ShownCall & { request: string })[];
  earlierSessionLost?: { at: string; writeCount: number };
}

const OUTCOMES = { done: "Done", failed: "Failed", unknown: "Outcome not known" };

const LeftOut = ({ count }: { count: number }): ReactNode => count > 0 && <p>{count} more are not shown.</p>;

/** What the requester had done in the session that the call will run in, when they asked. */
export function UpstreamSession({ session }: { session: SessionFacts }): ReactNode {
  const { writes, writeCount, otherRequests, otherRequestCount, earlierSessionLost: lost } = session;
  return (
    <>
      <div className="part">
        <h3>Earlier writes in this session</h3>
        {lost && (
          <Notice tone="warning" title="An earlier session was lost">
            <p>
              It ended on <Moment at={lost.at} />, after {lost.writeCount} of the requester's writes. Whatever they
              chose or opened there no longer holds, though the requester may think so.
            </p>
          </Notice>
        )}
        {writeCount === 0 && <p>The requester has made none.</p>}
        {writes.length > 0 && (
          <dl className="facts">
            {writes.map(({ command, input, at, outcome }) => (
              <Fact key={`${at} ${command}`} name={<Code>{command}</Code>}>
                {OUTCOMES[outcome]}, <Moment at={at} />
                <Json value={input} />
              </Fact>
            ))}
          </dl>
        )}
        <LeftOut count={writeCount - writes.length} />
      </div>
      {otherRequestCount > 0 && (
        <div className="part">
          <h3>Other open requests in this session</h3>
          <p>If they are approved, they may run before or after this one, and one may change what another does.</p>
          <dl className="facts">
            {otherRequests.map(({ request, command, input }) => (
              <Fact key={request} name={<Code>{command}</Code>}>
                <Json value={input} />
              </Fact>
            ))}
          </dl>
          <LeftOut count={otherRequestCount - otherRequests.length} />
        </div>
      )}
    </>
  );
}
