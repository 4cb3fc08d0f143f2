import type { ReactNode } from "react";
import type { Given } from "#api";
import { api } from "../api/client.ts";
import type { Provider } from "../api/shapes.ts";
import { ONLY_IF_NEW } from "../saving/editor.tsx";
import { FieldError } from "../saving/faults.ts";
import { useTyped } from "../saving/form-state.ts";
import { RoleChoices, rolesIn } from "../settings/roles.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Go, useGo } from "../ui/go.tsx";
import { CredentialFields, credentialIn } from "./credential.tsx";
import { KINDS } from "./health.tsx";
import { SourceFields, sourceIn } from "./source.tsx";

function Fields(): ReactNode {
  const kind = useTyped<Provider["kind"]>("kind", "mcp");
  return (
    <>
      <div className="fields">
        <Input label="Name" hint="Lower case, such as billing." name="name" required autoComplete="off" />
        <Select label="Kind" name="kind" defaultValue="mcp">
          {Object.entries(KINDS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </div>
      <SourceFields kind={kind} />
      <p className="aside">
        A stdio server, or one in a private network, is added under <Go to="connectors">Connectors</Go>.
      </p>
      <CredentialFields />
      <RoleChoices held={["author", "admin"]} />
      <p className="aside">These roles may use it, and everyone else is denied. Its policy can say more later.</p>
    </>
  );
}

export function AddProvider(): ReactNode {
  const go = useGo();
  async function add(form: FormData): Promise<void> {
    const name = textIn(form, "name");
    const kind = textIn(form, "kind") as Provider["kind"];
    const source = await sourceIn(form, kind);
    if (kind === "openapi" && !("spec" in source))
      throw new FieldError("spec", "Give the URL of its description, or choose a file.");
    await api.call("PUT /providers/:name", {
      params: { name },
      headers: ONLY_IF_NEW,
      body: { kind, ...source, roles: rolesIn(form), credential: credentialIn(form) } as Given<
        "PUT /providers/:name",
        "body"
      >,
    });
    await go(`providers/${name}`);
  }
  return (
    <Ask label="Add a provider" title="Add a provider" submit="Add" send={add}>
      <Fields />
    </Ask>
  );
}
