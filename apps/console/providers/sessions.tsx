import type { ReactNode } from "react";
import { Ask } from "../ui/dialog.tsx";
import { Check } from "../ui/field.tsx";
import { Card } from "../ui/page.tsx";
import type { PartProps } from "./overview.tsx";
import { adjustProvider } from "./saving.ts";

const BOUND =
  "If the server keeps sessions, an approved call runs in the one that it was asked in. It is refused if that " +
  "session's writes are lost, and a later write that needs no approval voids its request.";
const STATELESS = "Marked as stateless: an approved call runs in any session, and later writes void no request.";

export function Sessions({ provider: { name, stateless }, editable }: PartProps): ReactNode {
  const save = (form: FormData): Promise<unknown> => adjustProvider(name, () => ({ stateless: form.has("stateless") }));
  const edit = editable && (
    <Ask label="Edit" about="its sessions" title="Whether the server keeps state" submit="Save" send={save}>
      <Check
        label="Stateless"
        hint="Only if no call depends on an earlier one in its session, such as one that chose a database or opened a page."
        name="stateless"
        defaultChecked={stateless}
      />
    </Ask>
  );
  return (
    <Card title="Sessions" beside={edit}>
      <p>{stateless ? STATELESS : BOUND}</p>
    </Card>
  );
}
