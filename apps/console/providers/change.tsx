import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Difference } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { lineOf } from "../documents/diff.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Failure, Loading } from "../ui/states.tsx";
import { Code } from "../ui/text.tsx";

const CHANGES = { added: "New", changed: "Changed", removed: "Removed" };

function Entry({ kind, key, change, diff }: Difference): ReactNode {
  const lines = diff.trimEnd().split("\n");
  const hunks = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => line.startsWith("@@")),
    ),
  );
  return (
    <div key={`${kind} ${key}`} className="part">
      <h3>
        {CHANGES[change]} {kind} <Code>{key}</Code>
      </h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a long diff. */}
      <div className="diff" tabIndex={0}>
        {hunks.map((line, index) => lineOf(line.startsWith("@@") ? ` ${line}` : line, index))}
      </div>
    </div>
  );
}

interface HeldChangeProps {
  name: string;
  editable?: boolean;
  /** The digest that a request to accept it quotes. Any other change is not shown. */
  asked?: string;
}

/** It does not refresh while it is read, so accepting quotes the digest of what is on the screen. */
export function HeldChange({ name, editable, asked }: HeldChangeProps): ReactNode {
  const change = useInfiniteQuery({
    queryKey: ["held change", name],
    queryFn: ({ pageParam: cursor }) =>
      api.call("GET /providers/:name/change", { params: { name }, query: cursor ? { cursor } : {} }),
    initialPageParam: "",
    getNextPageParam: (page) => page.nextCursor,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  const pages = change.data?.pages ?? [];
  const accept = useChange(() =>
    api.call("POST /providers/:name/change/acceptance", { params: { name }, body: { digest: pages[0]?.digest ?? "" } }),
  );
  if (asked && pages.some(({ digest }) => digest !== asked)) {
    return <Notice tone="warning" title="The service has changed again, so this request can no longer run" />;
  }
  return (
    <Card title="A change is held back">
      <p>
        The service no longer describes itself as it did when it was accepted. What changed cannot be used until an
        admin accepts it.
      </p>
      {change.isPending && <Loading>Loading the change…</Loading>}
      {change.error && <Failure error={change.error} retry={change.refetch} />}
      {pages.flatMap(({ items }) => items).map(Entry)}
      {accept.error && <Refused error={accept.error} />}
      <div className="actions">
        {change.hasNextPage && (
          <Button busy={change.isFetchingNextPage} onClick={() => change.fetchNextPage()}>
            Show more of the change
          </Button>
        )}
        {editable && pages.length > 0 && (
          <Button kind="primary" icon="check" busy={accept.isPending} onClick={() => accept.mutate()}>
            {change.hasNextPage ? "Accept all of it, also what is not shown" : "Accept the change"}
          </Button>
        )}
      </div>
    </Card>
  );
}
