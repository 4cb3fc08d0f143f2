import type { ReactNode } from "react";
import type { Provider } from "../api/shapes.ts";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";

/** Where the provider is. What was left empty is left out. */
export async function sourceIn(form: FormData, kind: Provider["kind"]): Promise<object> {
  if (form.has("connector")) return { connector: textIn(form, "connector"), server: textIn(form, "server") };
  const url = textIn(form, "url");
  if (kind === "mcp") return { url };
  const file = form.get("specFile");
  const spec = file instanceof File && file.size > 0 ? await file.text() : textIn(form, "specUrl");
  return { ...(spec && { spec }), ...(url && { baseUrl: url }) };
}

export function SourceFields({ kind, held }: { kind: Provider["kind"]; held?: Provider }): ReactNode {
  if (held?.connector) {
    return (
      <div className="fields">
        <Input label="Connector" name="connector" required defaultValue={held.connector} />
        <Input
          label="Server"
          hint="Its name in the connector's file."
          name="server"
          required
          defaultValue={held.server ?? ""}
        />
      </div>
    );
  }
  if (kind === "mcp") return <Input label="Server URL" name="url" type="url" required defaultValue={held?.url} />;
  return (
    <>
      <Input label="URL of its description" name="specUrl" path="spec" type="url" defaultValue={held?.specUrl ?? ""} />
      <Input
        label="Or a file"
        hint="Swagger 2.0 or OpenAPI 3, as JSON or YAML."
        name="specFile"
        type="file"
        accept=".json,.yaml,.yml"
      />
      <Input
        label="Base URL"
        hint={held ? undefined : "Left empty, it is the description's first server."}
        name="url"
        path="baseUrl"
        type="url"
        defaultValue={held?.url}
      />
    </>
  );
}
