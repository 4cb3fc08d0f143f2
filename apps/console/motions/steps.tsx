import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../api/client.ts";
import type { Run, RunStep } from "../api/shapes.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code, Text } from "../ui/text.tsx";
import { MotionBadge, tokenWords } from "./states.tsx";
import { Value } from "./value.tsx";

/** Steps are shown in batches, because loops can make thousands. */
const STEPS_AT_ONCE = 100;

function Data({ run, step: { path, state } }: { run: string; step: RunStep }): ReactNode {
  const query = useQuery({
    queryKey: ["step", run, path, state],
    queryFn: () => api.call("GET /runs/:id/step", { params: { id: run }, query: { path } }),
    staleTime: Infinity,
  });
  return (
    <Loaded query={query} noun="the step">
      {({ input, output }) => (
        <div className="pair">
          <div className="stack">
            <p className="aside">Input</p>
            <Value name="input" value={input} />
          </div>
          <div className="stack">
            <p className="aside">Output</p>
            <Value name="output" value={output} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Entry({ run, step, isOwn }: { run: string; step: RunStep; isOwn: boolean }): ReactNode {
  const { path, kind, depth, at, command, state, note, tokens, approvalId } = step;
  const [open, setOpen] = useState(false);
  return (
    <li className={depth > 0 ? "inner" : undefined}>
      <div className="badges">
        <h3>
          <Text>{path}</Text>
        </h3>
        <MotionBadge state={state} />
        <Code>{command ?? kind}</Code>
        {tokens && <span className="aside">Tokens: {tokenWords(tokens)}</span>}
        {approvalId && <Go to={`approvals/${approvalId}`}>Open the request</Go>}
      </div>
      {note && (
        <p className="aside">
          <Text>{note}</Text>
        </p>
      )}
      {isOwn && at && (
        <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary>Input and output</summary>
          {open && <Data run={run} step={step} />}
        </details>
      )}
    </li>
  );
}

export function Steps({ run: { id, outline: steps }, isOwn }: { run: Run; isOwn: boolean }): ReactNode {
  const [shown, setShown] = useState(STEPS_AT_ONCE);
  return (
    <Card title="Steps">
      {steps.length === 0 ? (
        <p className="aside">It has no steps.</p>
      ) : (
        <ol className="run-steps">
          {steps.slice(0, shown).map((step) => (
            <Entry key={step.path} run={id} step={step} isOwn={isOwn} />
          ))}
        </ol>
      )}
      {steps.length > shown && (
        <div className="more">
          <Button onClick={() => setShown(2 * shown)}>Show more of the {steps.length.toLocaleString()} steps</Button>
        </div>
      )}
    </Card>
  );
}
