import { useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { ApiError, api } from "../api/client.ts";
import { useResource } from "../api/queries.ts";
import type { Note } from "../api/shapes.ts";
import { Editor } from "../notes/editor.tsx";
import { SHARING } from "../notes/note.ts";
import { elementsOf } from "../pack/elements.tsx";
import { faithfulTokens } from "../pack/parse.ts";
import { useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Back, useGo } from "../ui/go.tsx";
import { Card, Fact, Page } from "../ui/page.tsx";
import { Failure, Loaded } from "../ui/states.tsx";
import { Code, Text, Verbatim } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

function Reading({ note }: { note: Note }): ReactNode {
  const { id, text, version, author, sharing, sharedWith, updatedAt } = note;
  const tokens = faithfulTokens(text);
  return (
    <>
      <Card title={`Version ${version}`}>
        <div className="pack document">{tokens ? elementsOf(tokens, false) : <Verbatim>{text}</Verbatim>}</div>
      </Card>
      <dl className="card summary">
        <Fact name="Author">
          <Text>{author.name}</Text>
        </Fact>
        <Fact name="Readers">
          <Text>{(Array.isArray(sharedWith) && sharedWith.join(", ")) || SHARING[sharing]}</Text>
        </Fact>
        <Fact name="Changed">
          <Moment at={updatedAt} />
        </Fact>
        <Fact name="In a host">
          <Code>{`notes://${id}`}</Code>
        </Fact>
      </dl>
    </>
  );
}

function Delete({ note }: { note: Note }): ReactNode {
  const go = useGo();
  const send = (): Promise<void> =>
    api
      .call("DELETE /notes/:id", { params: { id: note.id }, query: { version: note.version } })
      .then(() => go("notes"));
  return (
    <Ask label="Delete" title={`Delete “${note.title}”?`} submit="Delete the note" danger send={send}>
      <p>It cannot be brought back.</p>
    </Ask>
  );
}

export function NotePage(): ReactNode {
  const { id } = useParams({ from: "/t/$tenant/notes/$id" });
  const { me } = useSession();
  const query = useResource("GET /notes/:id", { params: { id } });
  const [editing, setEditing] = useState<Note>();
  // The copy from an earlier visit is not shown once the note is deleted or no longer shared.
  const gone = query.error instanceof ApiError && query.error.status === 404 ? query.error : undefined;
  const note = gone ? undefined : query.data;
  const stop = (): void => setEditing(undefined);
  const actions = note?.author.id === me.id && !editing && (
    <>
      <Button onClick={() => setEditing(note)}>Edit</Button>
      <Delete note={note} />
    </>
  );
  return (
    <Page title={note?.title ?? "Note"} before={<Back to="notes">Notes</Back>} actions={actions}>
      {editing && (
        <Card title="Edit the note">
          <Editor note={editing} onSaved={stop} beside={<Button onClick={stop}>Cancel</Button>} />
        </Card>
      )}
      {gone ? (
        <Failure error={gone} retry={query.refetch} />
      ) : (
        <Loaded query={query} noun="the note">
          {(current) => current.version !== editing?.version && <Reading note={current} />}
        </Loaded>
      )}
    </Page>
  );
}
