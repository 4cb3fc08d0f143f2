import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import type { Version } from "../api/shapes.ts";
import { type Current, type Edited, Editor } from "../saving/editor.tsx";
import { Card } from "../ui/card.tsx";
import { Lines } from "../ui/field.tsx";

export const TEXT_FORM = "text";

const MAX_EDITED_BYTES = 2 ** 20;

/** Only text files can be edited: saving the text of a Word file or a PDF would replace the file. */
export const isEditable = (current: Version | null): boolean =>
  !current || (/^text\/(markdown|plain|csv)\b/.test(current.mediaType) && current.size <= MAX_EDITED_BYTES);

interface Stored {
  current: Version | null;
  text: string;
}

async function wholeText(slug: string, version: number, part = 1): Promise<string> {
  const { text, parts } = await api.call("GET /documents/:slug/text", { params: { slug }, query: { version, part } });
  return part < parts ? text + (await wholeText(slug, version, part + 1)) : text;
}

async function read(slug: string): Promise<Current<Stored>> {
  const { current, defaultText } = await api.call("GET /library/:slug", { params: { slug } });
  const text = current ? await wholeText(slug, current.version) : (defaultText ?? "");
  return { value: { current, text }, etag: current ? `"${current.version}"` : "" };
}

async function save(slug: string, form: FormData, { stored: { current }, headers }: Edited<Stored>): Promise<unknown> {
  if (!isEditable(current)) {
    throw new Error("Someone has uploaded a file that cannot be edited here. Copy your text, and upload it as a file.");
  }
  const type = `${current?.mediaType.split(";")[0] ?? "text/markdown"}; charset=utf-8`;
  const body = new Blob([String(form.get("text")).replaceAll("\r\n", "\n")], { type });
  const query = { filename: current ? (current.filename ?? undefined) : `${slug}.md` };
  return api.call("PUT /documents/:slug", { params: { slug }, query, body, headers });
}

export function TextEditor({ slug, onClose }: { slug: string; onClose(): void }): ReactNode {
  return (
    <Card title="Edit the text">
      <Editor
        name={TEXT_FORM}
        source={{ key: ["text", slug], read: () => read(slug) }}
        save={(form, edited) => save(slug, form, edited)}
        submit="Save a new version"
        onDone={onClose}
        onCancel={onClose}
      >
        {({ text }) => (
          <Lines
            label="Text"
            hint="Hosts read it as soon as it is saved."
            name="text"
            className="code"
            rows={20}
            defaultValue={text}
            required
          />
        )}
      </Editor>
    </Card>
  );
}
