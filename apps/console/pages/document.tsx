import { useParams, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useAll, useResource } from "../api/queries.ts";
import type { ShelvedDocument, Version } from "../api/shapes.ts";
import { Content } from "../documents/content.tsx";
import { Comparison, History } from "../documents/history.tsx";
import { DocumentBadges, Notices } from "../documents/standing.tsx";
import { Upload } from "../documents/upload.tsx";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Download } from "../ui/download.tsx";
import { Back, Go, useGo } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Card, Fact, Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Day } from "../ui/time.tsx";

const pathOf = (slug: string): string => `/documents/${encodeURIComponent(slug)}`;

function VersionView({ slug, shown }: { slug: string; shown: Version }): ReactNode {
  const { version, filename, asOf, size, sha256, notices } = shown;
  const [comparing, setComparing] = useState(false);
  const views = version > 1 && (
    <div className="segments">
      <button type="button" aria-pressed={!comparing} onClick={() => setComparing(false)}>
        Text
      </button>
      <button type="button" aria-pressed={comparing} onClick={() => setComparing(true)}>
        Changes
      </button>
    </div>
  );
  return (
    <>
      <Notices notices={notices} />
      <Card title={`Version ${version}`} beside={views}>
        {comparing ? <Comparison slug={slug} to={version} /> : <Content slug={slug} version={version} />}
      </Card>
      <Card
        title="The original file"
        beside={
          <Download filename={filename ?? slug} from={`${pathOf(slug)}/content?version=${version}`}>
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
            <Day on={asOf} />
          </Fact>
          <Fact name="SHA-256">
            <Code>{sha256}</Code>
          </Fact>
        </dl>
      </Card>
    </>
  );
}

function OlderVersion({ slug, version }: { slug: string; version: number }): ReactNode {
  const current = <Go to={`documents/${slug}`}>Read the current version</Go>;
  return (
    <Loaded query={useAll<Version>(`${pathOf(slug)}/versions`)} noun="the version">
      {(versions) => {
        const shown = versions.find((candidate) => candidate.version === version);
        return (
          <>
            <Notice tone="info" title={shown ? "This is an older version" : "There is no such version"}>
              <p>{current}</p>
            </Notice>
            {shown && <VersionView key={version} slug={slug} shown={shown} />}
          </>
        );
      }}
    </Loaded>
  );
}

function Versions({ slug, current }: ShelvedDocument): ReactNode {
  const search: { version?: unknown } = useSearch({ strict: false });
  if (!current) {
    return (
      <div className="card">
        <Empty icon="file" title="Nothing is uploaded yet">
          The pack cannot be filed until an author uploads this document.
        </Empty>
      </div>
    );
  }
  const version = Number(search.version ?? current.version);
  return (
    <div className="stack">
      {version === current.version ? (
        <VersionView key={version} slug={slug} shown={current} />
      ) : (
        <OlderVersion slug={slug} version={version} />
      )}
      <History slug={slug} />
    </div>
  );
}

export function DocumentPage(): ReactNode {
  const { slug } = useParams({ from: "/t/$tenant/documents/$slug" });
  const { me } = useSession();
  const go = useGo();
  const query = useResource<ShelvedDocument>(pathOf(slug));
  return (
    <Page
      key={slug}
      title={query.data?.title ?? "Document"}
      before={<Back to="documents">Documents</Back>}
      beside={query.data && <DocumentBadges document={query.data} />}
    >
      <Loaded query={query} noun="the document">
        {(document) =>
          isAmong(me, AUTHORS) ? (
            <div className="sidebar">
              <Upload slug={slug} onStored={() => go(`documents/${slug}`)} />
              <Versions {...document} />
            </div>
          ) : (
            <Versions {...document} />
          )
        }
      </Loaded>
    </Page>
  );
}
