// biome-ignore-all lint/suspicious/noArrayIndexKey: a report is shown whole, and never changes.
import type { ReactNode } from "react";
import type { Report } from "#verifier";
import { Card, Fact } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text, Verbatim } from "../ui/text.tsx";

function Lines({ lines }: { lines: string[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <ul>
      {lines.map((line, index) => (
        <li key={index}>
          <Text>{line}</Text>
        </li>
      ))}
    </ul>
  );
}

export function Verdict({ verdict, failures, facts, passages }: Report): ReactNode {
  return (
    <div id="verdict" className="stack">
      <Notice tone={failures.length > 0 ? "bad" : "good"} title={verdict} announce>
        <Lines lines={failures} />
      </Notice>
      {facts.length > 0 && (
        <dl className="card card-body json">
          {facts.map(([name, value]) => (
            <Fact key={name} name={name}>
              <Text>{value}</Text>
            </Fact>
          ))}
        </dl>
      )}
      {passages.map(({ heading, lines, quote }, index) => (
        <Card key={index} title={heading}>
          <Lines lines={lines} />
          {quote && <Verbatim>{quote}</Verbatim>}
        </Card>
      ))}
    </div>
  );
}
