import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ApiError, api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Version } from "../api/shapes.ts";
import { Button } from "../ui/button.tsx";
import { Lines } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Diff } from "./diff.tsx";

const MAX_EDITED_BYTES = 2 ** 20;

interface TextEditorProps {
  slug: string;
  current: Version | null;
  defaultText: string | null;
  onClose(): void;
}

/** Only text files can be edited: saving the text of a Word file or a PDF would replace the file. */
export const isEditable = (current: Version | null): boolean =>
  !current || (/^text\/(markdown|plain|csv)\b/.test(current.mediaType) && current.size <= MAX_EDITED_BYTES);

async function wholeText(slug: string, version: number, part = 1): Promise<string> {
  const { text, parts } = await api.call("GET /documents/:slug/text", { params: { slug }, query: { version, part } });
  return part < parts ? text + (await wholeText(slug, version, part + 1)) : text;
}

async function latestVersion(slug: string): Promise<number> {
  const { items } = await api.call("GET /documents/:slug/versions", { params: { slug }, query: { limit: 1 } });
  return items[0]?.version ?? 0;
}

export function TextEditor({ slug, current, defaultText, onClose }: TextEditorProps): ReactNode {
  const begunAt = current?.version ?? 0;
  const [replaces, setReplaces] = useState(begunAt);
  const original = useQuery({
    queryKey: ["whole text", slug, begunAt],
    queryFn: () => (current ? wholeText(slug, begunAt) : (defaultText ?? "")),
    staleTime: Infinity,
  });

  async function overtaken(): Promise<never> {
    const latest = await latestVersion(slug);
    setReplaces(latest);
    throw new Error(
      `Someone saved version ${latest} while you were writing, so yours was not stored. Save again to replace theirs.`,
    );
  }

  const save = useChange(async (form: FormData) => {
    // If-Match cannot require that no version exists, so that case is checked here.
    if (replaces === 0 && (await latestVersion(slug)) > 0) await overtaken();
    const type = `${current?.mediaType.split(";")[0] ?? "text/markdown"}; charset=utf-8`;
    const body = new Blob([String(form.get("text")).replaceAll("\r\n", "\n")], { type });
    const query = { filename: current ? (current.filename ?? undefined) : `${slug}.md` };
    const headers: Record<string, string> = replaces > 0 ? { "if-match": `"${replaces}"` } : {};
    await api.call("PUT /documents/:slug", { params: { slug }, query, body, headers }).catch((error) => {
      if (error instanceof ApiError && error.code === "precondition_failed") return overtaken();
      throw error;
    });
  });

  return (
    <>
      <Card title="Edit the text">
        <Loaded query={original} noun="the text">
          {(text) => (
            <Form
              change={save}
              submit="Save a new version"
              onDone={onClose}
              beside={<Button onClick={onClose}>Cancel</Button>}
            >
              <Lines
                label="Text"
                hint="Hosts read it as soon as it is saved."
                name="text"
                className="code"
                rows={20}
                defaultValue={text}
                required
              />
            </Form>
          )}
        </Loaded>
      </Card>
      {begunAt > 0 && replaces > begunAt && (
        <Card title="What changed while you were writing">
          <Diff slug={slug} from={begunAt} to={replaces} />
        </Card>
      )}
    </>
  );
}
