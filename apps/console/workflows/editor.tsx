import { type ReactNode, useState } from "react";
import type { Workflow, WorkflowView } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { Input, Lines } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { useGo } from "../ui/go.tsx";
import { Card } from "../ui/page.tsx";
import { ArgumentFields, argumentOf, rowOf } from "./arguments.tsx";
import { LiveCheck } from "./check.tsx";
import { LinkFields } from "./links.tsx";

export function Editor({ stored, taken }: { stored: WorkflowView | undefined; taken: string[] }): ReactNode {
  const go = useGo();
  const [name, setName] = useState(stored?.name ?? "");
  const [title, setTitle] = useState(stored?.title ?? "");
  const [description, setDescription] = useState(stored?.description ?? "");
  const [text, setText] = useState(stored?.text ?? "");
  const [rows, setRows] = useState(() => stored?.arguments.map(rowOf) ?? []);
  const [resources, setResources] = useState(stored?.resources ?? []);
  const workflow: Workflow = {
    title,
    description,
    arguments: rows.map(argumentOf),
    text,
    resources: resources.filter((uri) => uri.trim() !== ""),
  };
  const save = useChange(async (_form: FormData) => {
    if (!stored && taken.includes(name))
      throw new Error("A workflow has that name already. Edit it, or choose another name.");
    await api.call("PUT /workflows/:name", { params: { name }, body: workflow });
  });
  return (
    <Card title="The prompt">
      <Form change={save} submit="Save the workflow" onDone={() => go("workflows")}>
        <div className="fields">
          <Input
            label="Title"
            hint="What a person sees in their host's menu."
            required
            value={title}
            onChange={({ target }) => setTitle(target.value)}
          />
          <Input
            label="Name"
            hint="Lower-case letters, digits, _ and -, as in onboard_vendor."
            required
            pattern="[a-z][a-z0-9_\-]{0,63}"
            readOnly={Boolean(stored)}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        </div>
        <Input
          label="Description"
          hint="When to pick it, in a sentence."
          required
          value={description}
          onChange={({ target }) => setDescription(target.value)}
        />
        <ArgumentFields rows={rows} onChange={setRows} />
        <LinkFields uris={resources} onChange={setResources} />
        <Lines
          label="Instructions"
          hint="The arguments follow them as data. Link documents above, and do not paste them here."
          rows={10}
          required
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <LiveCheck name={name} workflow={workflow} />
      </Form>
    </Card>
  );
}
