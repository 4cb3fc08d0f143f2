import type { ReactNode } from "react";
import { type CitationView, type ClaimView, PRESENCE_ONLY } from "#api";
import { useUnchanging } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

function Passage({ id, citation }: { id: string; citation: CitationView | undefined }): ReactNode {
  if (!citation) return <Text>{`No citation has the id ${id}.`}</Text>;
  const { uri, quote, source, found, passage } = citation;
  return (
    <figure>
      {!found && (
        <p>
          <Text>{`Not found in ${source?.title ?? uri}: “${quote}”${passage ? " The nearest passage:" : ""}`}</Text>
        </p>
      )}
      {source && passage && (
        <>
          <blockquote>
            <Text>{passage.before}</Text>
            <mark>
              <Text>{passage.text}</Text>
            </mark>
            <Text>{passage.after}</Text>
          </blockquote>
          <figcaption className="aside">
            <Go to={`documents/${source.slug}`}>
              <Text>{source.title}</Text>
            </Go>
            , version {source.version}, line {passage.line}
          </figcaption>
        </>
      )}
    </figure>
  );
}

function Claim({ claim, all }: { claim: ClaimView; all: Map<string, CitationView> }): ReactNode {
  const { text, citations } = claim;
  const opening = <Text>{text.length > 90 ? `${[...text].slice(0, 90).join("")}…` : text}</Text>;
  const found = citations.every((id) => all.get(id)?.found);
  return (
    <details className="claim" open={!found}>
      <summary>
        {citations.length === 0 && <Badge tone="warning">No citation</Badge>}
        {citations.length > 0 && <Badge tone={found ? "info" : "bad"}>{found ? "Quoted" : "Not found"}</Badge>}{" "}
        {opening}
      </summary>
      <div className="claim-sides">
        <p>
          <Text>{text}</Text>
        </p>
        <div>
          {citations.map((id) => (
            <Passage key={id} id={id} citation={all.get(id)} />
          ))}
        </div>
      </div>
    </details>
  );
}

/** Each claim of a draft that has citations, to be opened beside the passages that it cites. */
export function Claims({ draftId }: { draftId: string }): ReactNode {
  const query = useUnchanging("GET /drafts/:id/citations", { params: { id: draftId } });
  if (query.isPending || query.data?.citations.length === 0) return null;
  return (
    <Card title="Claims and their passages">
      <p className="aside">{PRESENCE_ONLY}</p>
      <Loaded query={query} noun="the claims">
        {({ claims, citations }) => {
          const all = new Map(citations.map((citation) => [citation.id, citation]));
          return (
            <div>
              {claims.map((claim, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: a draft's claims never change, and two may be the same.
                <Claim key={index} claim={claim} all={all} />
              ))}
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
