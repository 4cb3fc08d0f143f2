import type { ReactNode } from "react";
import { Card } from "../ui/card.tsx";
import { Check } from "../ui/field.tsx";
import type { PartProps } from "./overview.tsx";
import { adjustProvider, EditProvider } from "./saving.tsx";

const BOUND =
  "If the server keeps sessions, an approved call runs in the one that it was asked in. It is refused if that " +
  "session's writes are lost, and a later write that needs no approval voids its request.";
const STATELESS = "Marked as stateless: an approved call runs in any session, and later writes void no request.";

export function Sessions({ provider: { name, stateless }, editable }: PartProps): ReactNode {
  const edit = editable && (
    <EditProvider
      provider={name}
      about="its sessions"
      title="Whether the server keeps state"
      save={(form, edited) => adjustProvider(edited, { stateless: form.has("stateless") })}
    >
      {(stored) => (
        <Check
          label="Stateless"
          hint="Only if no call depends on an earlier one in its session, such as one that chose a database or opened a page."
          name="stateless"
          defaultChecked={stored.stateless}
        />
      )}
    </EditProvider>
  );
  return (
    <Card title="Sessions" beside={edit}>
      <p>{stateless ? STATELESS : BOUND}</p>
    </Card>
  );
}
