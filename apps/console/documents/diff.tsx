import { structuredPatch } from "diff";
import { createElement, Fragment, type ReactNode, useMemo } from "react";
import type { Output } from "#api";
import { useUnchanging } from "../api/queries.ts";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

type Patch = Pick<Output<"GET /documents/:slug/diff">, "complete" | "hunks">;

const DIFF_MS = 500;
const TAGS: Record<string, string> = { "+": "ins", "-": "del" };

export function lineOf(line: string, key: number): ReactNode {
  const sign = line.charAt(0);
  const tag = TAGS[sign];
  return createElement(
    tag ?? "div",
    { key, className: tag ? undefined : "same" },
    <span>{sign}</span>,
    <Text>{line.slice(1)}</Text>,
  );
}

export function Hunks({ complete, hunks }: Patch): ReactNode {
  return (
    <>
      {!complete && (
        <Notice tone="warning" title="Not every difference is shown">
          <p>The change is too large to list in full. Read the newer version itself.</p>
        </Notice>
      )}
      {complete && hunks.length === 0 && <p className="aside">The files differ, but their text is the same.</p>}
      {hunks.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a long diff.
        <div className="diff" tabIndex={0}>
          {hunks.map(({ oldStart, newStart, lines }) => (
            <Fragment key={`${oldStart}/${newStart}`}>
              <div className="hunk">From line {newStart}</div>
              {lines.map(lineOf)}
            </Fragment>
          ))}
        </div>
      )}
    </>
  );
}

const ended = (text: string): string => text.replace(/\n?$/, "\n");

/** Of two texts that the page holds. */
export function Difference({ before, after }: { before: string; after: string }): ReactNode {
  const patch = useMemo(
    () => structuredPatch("", "", ended(before), ended(after), "", "", { timeout: DIFF_MS }),
    [before, after],
  );
  return <Hunks complete={patch !== undefined} hunks={patch?.hunks ?? []} />;
}

/** Of two versions of a document. */
export function Diff({ slug, from, to }: { slug: string; from: number; to: number }): ReactNode {
  return (
    <Loaded
      query={useUnchanging("GET /documents/:slug/diff", { params: { slug }, query: { from, to } })}
      noun="the differences"
    >
      {(difference) => <Hunks {...difference} />}
    </Loaded>
  );
}
