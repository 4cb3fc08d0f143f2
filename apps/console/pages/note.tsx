import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useResource } from "../api/queries.ts";
import type { Note } from "../api/shapes.ts";
import { NOTE_FORM, NoteEditor } from "../notes/editor.tsx";
import { SHARING } from "../notes/note.ts";
import { elementsOf } from "../pack/elements.tsx";
import { faithfulTokens } from "../pack/parse.ts";
import { useIsOpen } from "../saving/drafts.ts";
import { useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Back, useGo } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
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

function OneNote({ id }: { id: string }): ReactNode {
  const { me } = useSession();
  const query = useResource("GET /notes/:id", { params: { id } });
  const [isEditing, setEditing] = useIsOpen(NOTE_FORM);
  const note = query.data;
  const actions = note?.author.id === me.id && !isEditing && (
    <>
      <Button onClick={() => setEditing(true)}>Edit</Button>
      <Delete note={note} />
    </>
  );
  return (
    <Page title={note?.title ?? "Note"} before={<Back to="notes">Notes</Back>} actions={actions}>
      <Loaded query={query} noun="the note">
        {(current) =>
          isEditing ? (
            <Card title="Edit the note">
              <NoteEditor id={id} onClose={() => setEditing(false)} />
            </Card>
          ) : (
            <Reading note={current} />
          )
        }
      </Loaded>
    </Page>
  );
}

export function NotePage(): ReactNode {
  const { id } = useParams({ from: "/t/$tenant/notes/$id" });
  return <OneNote key={id} id={id} />;
}
