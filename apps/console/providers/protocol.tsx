import type { ReactNode } from "react";
import { MCP_REVISIONS, type McpRevision } from "#api";
import { Card } from "../ui/card.tsx";
import { Select } from "../ui/field.tsx";
import type { PartProps } from "./overview.tsx";
import { adjustProvider, EditProvider } from "./saving.tsx";

const AUTOMATIC = "Automatic: a server that speaks both eras of MCP is spoken to in the host's own.";

export function Protocol({ provider: { name, protocol }, editable }: PartProps): ReactNode {
  const edit = editable && (
    <EditProvider
      provider={name}
      about="its protocol"
      title="Which revision of MCP to speak"
      save={(form, edited) => adjustProvider(edited, { protocol: (form.get("protocol") as McpRevision) || null })}
    >
      {(stored) => (
        <Select
          label="Revision"
          hint="Choose one if some tools work in only one era. A change ends members' sessions with the server."
          name="protocol"
          defaultValue={stored.protocol ?? ""}
        >
          <option value="">Automatic</option>
          {MCP_REVISIONS.map((revision) => (
            <option key={revision} value={revision}>
              {revision}
            </option>
          ))}
        </Select>
      )}
    </EditProvider>
  );
  return (
    <Card title="Protocol" beside={edit}>
      <p>{protocol ? `Every call is made in MCP ${protocol}.` : AUTOMATIC}</p>
    </Card>
  );
}
