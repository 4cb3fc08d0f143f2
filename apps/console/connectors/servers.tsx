import type { ReactNode } from "react";
import { type Item, providerNameFor } from "#api";
import { api } from "../api/client.ts";
import { KINDS } from "../providers/health.tsx";
import { ONLY_IF_NEW } from "../saving/editor.tsx";
import { RoleChoices, rolesIn } from "../settings/roles.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Go, useGo } from "../ui/go.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";

export type Connector = Item<"GET /connectors">;
type Server = Connector["servers"][number];

function AddAsProvider({ connector, server }: { connector: string; server: Server }): ReactNode {
  const go = useGo();
  async function add(form: FormData): Promise<void> {
    const name = textIn(form, "name");
    const body = { kind: server.kind, connector, server: server.name, roles: rolesIn(form) };
    await api.call("PUT /providers/:name", { params: { name }, headers: ONLY_IF_NEW, body });
    await go(`providers/${name}`);
  }
  return (
    <Ask
      label="Add as provider"
      about={`${server.name} of ${connector}`}
      title="Add as provider"
      submit="Add"
      send={add}
    >
      <Input
        label="Name"
        hint="Its commands begin with this."
        name="name"
        defaultValue={providerNameFor(server.name)}
        autoComplete="off"
        required
      />
      <RoleChoices held={["author", "admin"]} />
      <p className="aside">These roles may use it, and everyone else is denied. Its policy can say more later.</p>
      <p className="aside">Adding it starts the server. If a first download takes too long, add it again.</p>
    </Ask>
  );
}

export function Servers({ connector, editable }: { connector: Connector; editable: boolean }): ReactNode {
  const providersOf = (server: Server): ReactNode => {
    if (server.providers.length === 0)
      return editable && connector.connected ? <AddAsProvider connector={connector.name} server={server} /> : "None";
    return (
      <span className="badges">
        {server.providers.map((name) => (
          <Go key={name} to={`providers/${name}`}>
            <Text>{name}</Text>
          </Go>
        ))}
      </span>
    );
  };
  const columns: Column<Server>[] = [
    { heading: "Server", cell: ({ name }) => <Text>{name}</Text> },
    { heading: "Kind", cell: ({ kind, perMember }) => `${KINDS[kind]}${perMember ? ", one for each member" : ""}` },
    { heading: "Only with an approval", cell: ({ approvedOnly }) => <Text>{approvedOnly.join(", ") || "None"}</Text> },
    { heading: "Provider", cell: providersOf },
  ];
  const label = `The servers of ${connector.name}`;
  return <Table label={label} columns={columns} rows={connector.servers} keyOf={({ name }) => name} />;
}
