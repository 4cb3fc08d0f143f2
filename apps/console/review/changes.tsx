import { type ReactNode, useState } from "react";
import type { Output } from "#api";
import { useAll, useResource } from "../api/queries.ts";
import type { Draft } from "../api/shapes.ts";
import { Diff } from "../documents/diff.tsx";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

type Item = Comparison["items"][number];

type Comparison = Output<"GET /drafts/:id/changes">;

/** Each diff is work for the server, so past this many they wait to be opened. */
const OPEN_DIFFS = 3;

function Changed({
  slug,
  from,
  to,
  title,
  startsOpen,
}: Item & { from: number; title: string; startsOpen: boolean }): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details className="change" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Text>{title}</Text>{" "}
        <span className="aside">
          version {from} to {to}
        </span>
      </summary>
      {open && (
        <div className="stack">
          <Diff slug={slug} from={from} to={to} />
          <p className="aside">
            <Go to={`documents/${slug}`} search={{ version: to }}>
              Read all of version {to}
            </Go>
          </p>
        </div>
      )}
    </details>
  );
}

/** Each of a draft's documents against the last filing. */
export function Changes({ draft: { id, sources } }: { draft: Draft }): ReactNode {
  const comparison = useResource("GET /drafts/:id/changes", { params: { id } });
  const documents = useAll("GET /documents").data;
  const titleOf = (slug: string): string => documents?.find((document) => document.slug === slug)?.title ?? slug;

  function compared({ baseline, items }: Comparison): ReactNode {
    const changed = items.flatMap(({ from, ...item }) => (from === null ? [] : { ...item, from }));
    const rest = sources.filter(({ slug }) => !changed.some((item) => item.slug === slug));
    const isNew = (slug: string): boolean => !baseline || items.some((item) => item.slug === slug);
    return (
      <>
        {baseline ? (
          <p>
            Against the{" "}
            <Go to={`filings/${baseline.id}`}>
              filing for <Text>{baseline.period}</Text>
            </Go>
            , {items.length} of {sources.length} documents changed.
          </p>
        ) : (
          <p>There is no earlier filing to compare with, so every document is new.</p>
        )}
        {changed.map((item, index) => (
          <Changed key={item.slug} {...item} title={titleOf(item.slug)} startsOpen={index < OPEN_DIFFS} />
        ))}
        <ul className="plain-list">
          {rest.map(({ slug, version }) => (
            <li key={slug} className="decider">
              <Go to={`documents/${slug}`} search={{ version }}>
                <Text>{titleOf(slug)}</Text>
              </Go>
              {isNew(slug) ? <Badge tone="info">New</Badge> : <Badge tone="neutral">Unchanged</Badge>}
            </li>
          ))}
        </ul>
      </>
    );
  }

  return (
    <Card title="Changes since the last filing">
      <Loaded query={comparison} noun="the changes">
        {compared}
      </Loaded>
    </Card>
  );
}
