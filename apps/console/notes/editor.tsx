import { type ReactNode, useState } from "react";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Note } from "../api/shapes.ts";
import { Input, Lines, Select } from "../ui/field.tsx";
import { Form, linesIn, textIn } from "../ui/form.tsx";
import { SHARING } from "./note.ts";

interface EditorProps {
  /** The note as it was when editing began, so that saving over a later version is refused. */
  note?: Note;
  onSaved(id: string): void;
  beside?: ReactNode;
}

export function Editor({ note, onSaved, beside }: EditorProps): ReactNode {
  const [sharing, setSharing] = useState<string>(note?.sharing ?? "private");
  const save = useChange((form: FormData): Promise<{ id: string }> => {
    const sharedWith = sharing === "everyone" ? ("everyone" as const) : linesIn(form, "readers");
    const fields = { title: textIn(form, "title"), text: String(form.get("text")), sharedWith };
    return note
      ? api.call("PUT /notes/:id", { params: { id: note.id }, body: { ...fields, version: note.version } })
      : api.call("POST /notes", { body: fields });
  });
  return (
    <Form change={save} submit="Save" onDone={({ id }) => onSaved(id)} beside={beside}>
      <Input label="Title" name="title" required defaultValue={note?.title} />
      <Lines label="Text" hint="Markdown." name="text" rows={14} defaultValue={note?.text} />
      <Select label="Who may read it" value={sharing} onChange={({ target }) => setSharing(target.value)}>
        {Object.entries(SHARING).map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
      </Select>
      {sharing === "members" && (
        <Lines
          label="Members"
          hint="One email address a line. They can read the note, and cannot change it."
          name="readers"
          required
          defaultValue={Array.isArray(note?.sharedWith) ? note.sharedWith.join("\n") : ""}
        />
      )}
    </Form>
  );
}
