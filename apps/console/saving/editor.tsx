import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Inputs, Output, ReadRoute } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { DialogButton, type Opener } from "../ui/dialog.tsx";
import { Form, type FormProps } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";

/** Something that several people can edit, as it is stored now. */
export interface Current<Value> {
  value: Value;
  /** Empty while it does not exist. */
  etag: string;
}

export interface Source<Value> {
  key: unknown[];
  read(): Promise<Current<Value>>;
}

export function sourceAt<R extends ReadRoute>(route: R, ...input: Inputs<R>): Source<Output<R>> {
  return {
    key: [route, ...input],
    async read() {
      const response = await api.send(route, ...input);
      return { value: await response.json(), etag: response.headers.get("etag") ?? "" };
    },
  };
}

/** The headers of a request that makes something, and must not replace what has that name. */
export const ONLY_IF_NEW: Record<string, string> = { "if-none-match": "*" };

/** What a save starts from. With these headers it is refused if someone else has saved since. */
export interface Edited<Value> {
  stored: Value;
  headers: Record<string, string>;
}

interface EditorProps<Value, Answer> extends Omit<FormProps<Answer>, "change" | "etag" | "children"> {
  source: Source<Value>;
  save(form: FormData, edited: Edited<Value>): Promise<Answer>;
  /** The fields, each with a name and its stored value as `defaultValue`. */
  children(stored: Value): ReactNode;
}

/**
 * A form over stored values. It opens on fresh ones, and reads them again after a refusal: a field that was not typed in
 * then shows the other person's value, and one that both changed shows both.
 */
export function Editor<Value, Answer>({ source, save, children, ...form }: EditorProps<Value, Answer>): ReactNode {
  const current = useQuery({ queryKey: ["edited", ...source.key], queryFn: source.read, gcTime: 0 });
  const change = useChange((data: FormData) => {
    const { value: stored, etag } = current.data as Current<Value>;
    return save(data, { stored, headers: etag ? { "if-match": etag } : ONLY_IF_NEW });
  });
  return (
    <Loaded
      query={current}
      noun="what is stored"
      instead={form.onCancel && <Button onClick={form.onCancel}>Close</Button>}
    >
      {({ value, etag }) => (
        <Form {...form} change={change} etag={etag}>
          {children(value)}
        </Form>
      )}
    </Loaded>
  );
}

/** A button that opens an `Editor` in a dialog. */
export function AskToEdit<Value, Answer>(props: Opener & EditorProps<Value, Answer>): ReactNode {
  const { label, about, formName, title, ...editor } = props;
  return (
    <DialogButton label={label} about={about} formName={formName} title={title}>
      {(form) => <Editor {...editor} {...form} onDone={form.onCancel} />}
    </DialogButton>
  );
}
