import type { ReactNode } from "react";
import type { Workflow, WorkflowView } from "#api";
import { api } from "../api/client.ts";
import { useAll, useChange } from "../api/queries.ts";
import type { LibraryDocument } from "../api/shapes.ts";
import { type Edited, Editor, ONLY_IF_NEW, sourceAt } from "../saving/editor.tsx";
import { useFormData } from "../saving/form-state.ts";
import { Card } from "../ui/card.tsx";
import { Input, Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { useGo } from "../ui/go.tsx";
import { Loaded } from "../ui/states.tsx";
import { ArgumentFields, argumentsIn } from "./arguments.tsx";
import { LiveCheck } from "./check.tsx";
import { LinkFields, linksIn } from "./links.tsx";

const workflowIn = (form: FormData, stored: WorkflowView | undefined): Workflow => ({
  title: textIn(form, "title"),
  description: textIn(form, "description"),
  arguments: argumentsIn(form),
  text: textIn(form, "text"),
  resources: linksIn(form, stored?.resources ?? []),
});

const save = (form: FormData, { stored, headers }: Edited<WorkflowView | undefined>): Promise<unknown> =>
  api.call("PUT /workflows/:name", { params: { name: textIn(form, "name") }, body: workflowIn(form, stored), headers });

function Fields({ stored, library }: { stored?: WorkflowView; library: LibraryDocument[] }): ReactNode {
  const form = useFormData();
  return (
    <>
      <div className="fields">
        <Input
          label="Title"
          hint="What a person sees in their host's menu."
          name="title"
          required
          defaultValue={stored?.title}
        />
        <Input
          label="Name"
          hint="Lower-case letters, digits, _ and -, as in onboard_vendor."
          name="name"
          required
          pattern="[a-z][a-z0-9_\-]{0,63}"
          readOnly={Boolean(stored)}
          defaultValue={stored?.name}
        />
      </div>
      <Input
        label="Description"
        hint="When to pick it, in a sentence."
        name="description"
        required
        defaultValue={stored?.description}
      />
      <ArgumentFields stored={stored?.arguments ?? []} />
      <LinkFields stored={stored?.resources ?? []} library={library} />
      <Lines
        label="Instructions"
        hint="The arguments follow them as data. Link documents above, and do not paste them here."
        name="text"
        rows={10}
        required
        defaultValue={stored?.text}
      />
      {form && <LiveCheck name={textIn(form, "name")} workflow={workflowIn(form, stored)} />}
    </>
  );
}

/** With no name, it makes a new workflow. */
export function WorkflowEditor({ name }: { name: string | undefined }): ReactNode {
  const go = useGo();
  const create = useChange((form: FormData) => save(form, { stored: undefined, headers: ONLY_IF_NEW }));
  const ending = { submit: "Save the workflow", onDone: () => go("workflows") };
  return (
    <Card title="The prompt">
      <Loaded query={useAll("GET /library")} noun="the library">
        {(library) =>
          name ? (
            <Editor source={sourceAt("GET /workflows/:name", { params: { name } })} save={save} {...ending}>
              {(stored) => <Fields stored={stored} library={library} />}
            </Editor>
          ) : (
            <Form change={create} {...ending}>
              <Fields library={library} />
            </Form>
          )
        }
      </Loaded>
    </Card>
  );
}
