import type { ReactNode } from "react";
import { useResource, useUnchanging } from "../api/queries.ts";
import type { Draft } from "../api/shapes.ts";
import { Difference } from "../documents/diff.tsx";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Loaded } from "../ui/states.tsx";

function Compared({ title, id, draft }: { title: string; id: string; draft: Draft }): ReactNode {
  return (
    <Card title={title} beside={<Go to={`drafts/${id}`}>Read that draft</Go>}>
      <Loaded query={useUnchanging("GET /drafts/:id", { params: { id } })} noun="the earlier draft">
        {({ content }) => <Difference before={content} after={draft.content} />}
      </Loaded>
    </Card>
  );
}

/** A draft's text against that of the filing which it amends, and of the attempt that was rejected. */
export function EarlierText({ draft }: { draft: Draft }): ReactNode {
  return (
    <Loaded query={useResource("GET /drafts/:id/earlier", { params: { id: draft.id } })} noun="earlier drafts">
      {({ amended, rejected }) => (
        <>
          {rejected && <Compared title="Changes since the rejection" id={rejected} draft={draft} />}
          {amended && <Compared title="What this amendment changes" id={amended} draft={draft} />}
        </>
      )}
    </Loaded>
  );
}
