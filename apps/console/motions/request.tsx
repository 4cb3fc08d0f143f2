import type { ReactNode } from "react";
import type { Effect } from "#api";
import type { Approval } from "../api/shapes.ts";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Text, Verbatim } from "../ui/text.tsx";
import { linesOf, SourceDiagram } from "./source.tsx";

/** A request to turn a motion on. All of it comes from what the digest covers. */
export function MotionRequest({ approval: { request, requester } }: { approval: Approval }): ReactNode {
  const { name, version, source, effects, replaces, takesOver } = request.subject as {
    name: string;
    version: number;
    source: string;
    effects: Record<string, Effect>;
    replaces: { version: number; author: string | null } | null;
    takesOver?: number;
  };
  return (
    <>
      <Card title="What is asked for">
        <p>
          Version {version} of{" "}
          <Go to={`motions/${name}`}>
            <Text>{name}</Text>
          </Go>{" "}
          would run as <Text>{requester.name}</Text> each time it is triggered. Its reads and writes would not ask
          again. Each consequential step would still wait for its own approval.
        </p>
        {replaces && (
          <p>
            It would replace version {replaces.version}, which runs as{" "}
            <Text>{replaces.author ?? "a former member"}</Text>, and cancel its runs.
          </p>
        )}
        {takesOver && (
          <p>
            It takes over another author's version {takesOver}, unchanged. If it polls, it goes on from that author's
            cursor, which <Text>{requester.name}</Text> could then read.
          </p>
        )}
        <SourceDiagram source={source} effects={effects} />
      </Card>
      <Card title="The definition">
        <Verbatim>{linesOf(source)}</Verbatim>
      </Card>
    </>
  );
}
