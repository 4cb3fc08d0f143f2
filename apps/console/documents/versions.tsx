import { useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import type { Version } from "../api/shapes.ts";
import { Card, Fact } from "../ui/card.tsx";
import { Download } from "../ui/download.tsx";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code, Text } from "../ui/text.tsx";
import { AsOf, Notices } from "./badges.tsx";
import { Content } from "./content.tsx";
import { Comparison, History } from "./history.tsx";
import { ReadAgain, ReadingChoice } from "./readings.tsx";
import { Reviews } from "./reviews.tsx";

interface Place {
  slug: string;
  /** The document's address in the console. */
  page: string;
  /** For a document of the pack: whether this member may date it. */
  mayDate?: boolean | undefined;
}

const VIEWS = ["Text", "Exact text", "Changes"] as const;

function VersionView({ slug, shown, mayDate }: Omit<Place, "page"> & { shown: Version }): ReactNode {
  const { version, filename, size, sha256, notices } = shown;
  const [view, setView] = useState<(typeof VIEWS)[number]>("Text");
  const [reading, setReading] = useState(shown.reading);
  const views = (
    <div className="segments">
      {VIEWS.filter((name) => name !== "Changes" || version > 1).map((name) => (
        <button key={name} type="button" aria-pressed={view === name} onClick={() => setView(name)}>
          {name}
        </button>
      ))}
    </div>
  );
  return (
    <>
      <ReadAgain slug={slug} shown={shown} />
      <Notices notices={notices} />
      <Card title={`Version ${version}`} beside={views}>
        {view === "Changes" ? (
          <Comparison slug={slug} to={version} />
        ) : (
          <>
            <ReadingChoice last={shown.reading} chosen={reading} choose={setReading} />
            <Content key={reading} slug={slug} version={version} reading={reading} isExact={view === "Exact text"} />
          </>
        )}
      </Card>
      {mayDate !== undefined && <Reviews slug={slug} shown={shown} mayChange={mayDate} />}
      <Card
        title="The original file"
        beside={
          <Download
            filename={filename ?? slug}
            from={() => api.send("GET /documents/:slug/content", { params: { slug }, query: { version } })}
          >
            Download
          </Download>
        }
      >
        <dl className="facts">
          <Fact name="Name">
            <Text>{filename ?? "No name"}</Text>{" "}
            <span className="aside">{Math.ceil(size / 1024).toLocaleString()} KiB</span>
          </Fact>
          <Fact name="As of">
            <AsOf {...shown} />
          </Fact>
          <Fact name="SHA-256">
            <Code>{sha256}</Code>
          </Fact>
        </dl>
      </Card>
    </>
  );
}

function OlderVersion({ slug, page, version, mayDate }: Place & { version: number }): ReactNode {
  const current = <Go to={page}>Read the current version</Go>;
  return (
    <Loaded query={useAll("GET /documents/:slug/versions", { params: { slug } })} noun="the version">
      {(versions) => {
        const shown = versions.find((candidate) => candidate.version === version);
        return (
          <>
            <Notice tone="info" title={shown ? "This is an older version" : "There is no such version"}>
              <p>{current}</p>
            </Notice>
            {shown && <VersionView key={`${version} ${shown.reading}`} slug={slug} shown={shown} mayDate={mayDate} />}
          </>
        );
      }}
    </Loaded>
  );
}

export function Versions({ slug, page, current, mayDate }: Place & { current: Version }): ReactNode {
  const search: { version?: unknown } = useSearch({ strict: false });
  const version = Number(search.version ?? current.version);
  return (
    <div className="stack">
      {version === current.version ? (
        <VersionView key={`${version} ${current.reading}`} slug={slug} shown={current} mayDate={mayDate} />
      ) : (
        <OlderVersion slug={slug} page={page} version={version} mayDate={mayDate} />
      )}
      <History slug={slug} page={page} />
    </div>
  );
}
