import type { ReactNode } from "react";
import type { NoteFields } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Note } from "../api/shapes.ts";
import { Editor, sourceAt } from "../saving/editor.tsx";
import { useTyped } from "../saving/form-state.ts";
import { Input, Lines, Select } from "../ui/field.tsx";
import { Form, linesIn, textIn } from "../ui/form.tsx";
import { SHARING } from "./note.ts";

export const NOTE_FORM = "note";

const noteIn = (form: FormData): Required<NoteFields> => ({
  title: textIn(form, "title"),
  text: String(form.get("text")),
  sharedWith: form.get("sharing") === "everyone" ? "everyone" : linesIn(form, "sharedWith"),
});

function Fields({ note }: { note?: Note }): ReactNode {
  const sharing = note?.sharing ?? "private";
  return (
    <>
      <Input label="Title" name="title" required defaultValue={note?.title} />
      <Lines label="Text" hint="Markdown." name="text" rows={14} defaultValue={note?.text} />
      <Select label="Who may read it" name="sharing" defaultValue={sharing}>
        {Object.entries(SHARING).map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
      </Select>
      {useTyped("sharing", sharing) === "members" && (
        <Lines
          label="Members"
          hint="One email address a line. They can read the note, and cannot change it."
          name="sharedWith"
          required
          defaultValue={Array.isArray(note?.sharedWith) ? note.sharedWith.join("\n") : ""}
        />
      )}
    </>
  );
}

export function NewNote({ onSaved }: { onSaved(id: string): void }): ReactNode {
  const save = useChange((form: FormData) => api.call("POST /notes", { body: noteIn(form) }));
  return (
    <Form change={save} submit="Save" onDone={({ id }) => onSaved(id)}>
      <Fields />
    </Form>
  );
}

export function NoteEditor({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  return (
    <Editor
      name={NOTE_FORM}
      source={sourceAt("GET /notes/:id", { params: { id } })}
      save={(form, { stored: { version }, headers }) =>
        api.call("PUT /notes/:id", { params: { id }, body: { ...noteIn(form), version }, headers })
      }
      submit="Save"
      onDone={onClose}
      onCancel={onClose}
    >
      {(note) => <Fields note={note} />}
    </Editor>
  );
}
