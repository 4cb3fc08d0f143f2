import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import type { LibraryDocument } from "../api/shapes.ts";
import { Rendered } from "../documents/content.tsx";
import { isEditable, TEXT_FORM, TextEditor } from "../documents/text-editor.tsx";
import { Upload } from "../documents/upload.tsx";
import { Versions } from "../documents/versions.tsx";
import { useIsOpen } from "../saving/drafts.ts";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Back, useGo } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";

const pageOf = (slug: string): string => `workflows/library/${slug}`;

function Stored({ slug, current, defaultText }: LibraryDocument): ReactNode {
  if (current) return <Versions slug={slug} page={pageOf(slug)} current={current} />;
  if (defaultText === null) {
    return (
      <div className="card">
        <Empty icon="file" title="It has no content yet">
          An author can write its text here, or upload a file.
        </Empty>
      </div>
    );
  }
  return (
    <Card title="The kit's own text">
      <div className="pack document">
        <Rendered part={1} parts={1} mediaType="text/markdown" text={defaultText} />
      </div>
    </Card>
  );
}

function OneDocument({ slug }: { slug: string }): ReactNode {
  const author = isAmong(useSession().me, AUTHORS);
  const go = useGo();
  const library = useAll("GET /library");
  const document = library.data?.find((candidate) => candidate.slug === slug);
  const [editing, setEditing] = useIsOpen(TEXT_FORM);

  function showCurrent(): void {
    setEditing(false);
    void go(pageOf(slug));
  }

  function content(): ReactNode {
    if (!document) {
      return (
        <Empty icon="info" title="There is no such document">
          It may have been deleted, or its kit may be off.
        </Empty>
      );
    }
    if (!author) return <Stored {...document} />;
    if (editing) return <TextEditor slug={slug} onClose={showCurrent} />;
    return (
      <div className="sidebar">
        <Upload slug={slug} inPack={false} onStored={showCurrent} />
        <Stored {...document} />
      </div>
    );
  }

  const edit = author && !editing && document && isEditable(document.current) && (
    <Button onClick={() => setEditing(true)}>Edit the text</Button>
  );
  return (
    <Page title={document?.title ?? "Document"} before={<Back to="workflows/library">Library</Back>} actions={edit}>
      <Loaded query={library} noun="the document">
        {content}
      </Loaded>
    </Page>
  );
}

export function LibraryDocumentPage(): ReactNode {
  const { slug } = useParams({ from: "/t/$tenant/workflows/library/$slug" });
  return <OneDocument key={slug} slug={slug} />;
}
