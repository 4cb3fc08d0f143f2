import { type ReactNode, useState } from "react";
import type { Given } from "#api";
import { api } from "../api/client.ts";
import type { Provider } from "../api/shapes.ts";
import { RoleChoices, rolesIn } from "../settings/roles.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { useGo } from "../ui/go.tsx";
import { CredentialFields, credentialIn } from "./credential.tsx";
import { KINDS } from "./health.tsx";
import { SourceFields, sourceIn } from "./source.tsx";

function Fields(): ReactNode {
  const [kind, setKind] = useState<Provider["kind"]>("mcp");
  return (
    <>
      <div className="fields">
        <Input label="Name" hint="Lower case, such as billing." name="name" required autoComplete="off" />
        <Select label="Kind" name="kind" value={kind} onChange={({ target }) => setKind(target.value as typeof kind)}>
          {Object.entries(KINDS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </div>
      <SourceFields kind={kind} />
      <CredentialFields />
      <RoleChoices held={["author", "admin"]} />
      <p className="aside">These roles may use it, and everyone else is denied. Its policy can say more later.</p>
    </>
  );
}

export function AddProvider({ taken }: { taken: string[] }): ReactNode {
  const go = useGo();
  async function add(form: FormData): Promise<void> {
    const name = textIn(form, "name");
    // The API would replace the existing provider, so a taken name is refused here.
    if (taken.includes(name)) throw new Error(`There is already a provider named ${name}.`);
    const kind = textIn(form, "kind") as Provider["kind"];
    const source = await sourceIn(form, kind);
    if (kind === "openapi" && !("spec" in source))
      throw new Error("Give the URL of its description, or choose a file.");
    await api.call("PUT /providers/:name", {
      params: { name },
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
