import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useResource } from "../api/queries.ts";
import type { ListedDocument } from "../api/shapes.ts";
import { DocumentBadges } from "../documents/badges.tsx";
import { Upload } from "../documents/upload.tsx";
import { Versions } from "../documents/versions.tsx";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Back, useGo } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

function Stored({ slug, current, mayChange }: ListedDocument & { mayChange: boolean }): ReactNode {
  if (current) return <Versions slug={slug} page={`documents/${slug}`} current={current} mayDate={mayChange} />;
  return (
    <div className="card">
      <Empty icon="file" title="Nothing is uploaded yet">
        The pack cannot be filed until an author uploads this document.
      </Empty>
    </div>
  );
}

export function DocumentPage(): ReactNode {
  const { slug } = useParams({ from: "/t/$tenant/documents/$slug" });
  const { me } = useSession();
  const go = useGo();
  const query = useResource("GET /documents/:slug", { params: { slug } });
  const owner = query.data?.owner;
  const mayChange = isAmong(me, AUTHORS) && (!owner || owner === me.email.toLowerCase() || me.roles.includes("admin"));
  return (
    <Page
      key={slug}
      title={query.data?.title ?? "Document"}
      before={<Back to="documents">Documents</Back>}
      beside={query.data && <DocumentBadges document={query.data} />}
    >
      {owner && (
        <p className="aside">
          Only its owner, <Text>{owner}</Text>, and admins can replace or date it.
        </p>
      )}
      <Loaded query={query} noun="the document">
        {(document) =>
          mayChange ? (
            <div className="sidebar">
              <Upload slug={slug} inPack onStored={() => go(`documents/${slug}`)} />
              <Stored {...document} mayChange />
            </div>
          ) : (
            <Stored {...document} mayChange={false} />
          )
        }
      </Loaded>
    </Page>
  );
}
