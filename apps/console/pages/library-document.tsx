import { useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useAll } from "../api/queries.ts";
import type { LibraryDocument } from "../api/shapes.ts";
import { Rendered } from "../documents/content.tsx";
import { isEditable, TextEditor } from "../documents/text-editor.tsx";
import { Upload } from "../documents/upload.tsx";
import { Versions } from "../documents/versions.tsx";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Back, useGo } from "../ui/go.tsx";
import { Card, Page } from "../ui/page.tsx";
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

export function LibraryDocumentPage(): ReactNode {
  const { slug } = useParams({ from: "/t/$tenant/workflows/library/$slug" });
  const author = isAmong(useSession().me, AUTHORS);
  const go = useGo();
  const library = useAll("GET /library");
  const document = library.data?.find((candidate) => candidate.slug === slug);
  // As it was when editing began, so that a refresh cannot move the version that is being replaced.
  const [edited, setEdited] = useState<LibraryDocument>();
  const editing = edited?.slug === slug;

  function showCurrent(): void {
    setEdited(undefined);
    void go(pageOf(slug));
  }

  function content(): ReactNode {
    if (edited && editing) return <TextEditor {...edited} onClose={showCurrent} />;
    if (!document) {
      return (
        <Empty icon="info" title="There is no such document">
          It may have been deleted, or its kit may be off.
        </Empty>
      );
    }
    if (!author) return <Stored {...document} />;
    return (
      <div className="sidebar">
        <Upload slug={slug} inPack={false} onStored={showCurrent} />
        <Stored {...document} />
      </div>
    );
  }

  const edit = author && !editing && document && isEditable(document.current) && (
    <Button onClick={() => setEdited(document)}>Edit the text</Button>
  );
  return (
    <Page
      key={slug}
      title={document?.title ?? "Document"}
      before={<Back to="workflows/library">Library</Back>}
      actions={edit}
    >
      <Loaded query={library} noun="the document">
        {content}
      </Loaded>
    </Page>
  );
}
