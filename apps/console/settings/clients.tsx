import type { ReactNode } from "react";
import type { Given, Output } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import type { Client } from "../api/shapes.ts";
import { Card } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Check, Input, Lines } from "../ui/field.tsx";
import { linesIn, textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { ShownOnce } from "../ui/outcome.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { RoleChoices, rolesIn, rolesInWords } from "./roles.tsx";

type Registered = Output<"POST /clients">;

const register = (client: Given<"POST /clients", "body">): Promise<Registered> =>
  api.call("POST /clients", { body: client });

export function ClientCredentials({ id, secret }: Registered): ReactNode {
  return (
    <>
      <Notice tone="good" title="The client ID" announce>
        <Copyable name="the client ID">{id}</Copyable>
      </Notice>
      {secret && (
        <ShownOnce title="The client secret" secret={secret}>
          The program signs in with it and the ID.
        </ShownOnce>
      )}
    </>
  );
}

function AddApp(): ReactNode {
  return (
    <Ask
      label="Add an app"
      title="Add an app"
      submit="Add"
      send={(form) =>
        register({
          kind: "app",
          name: textIn(form, "name"),
          redirectUris: linesIn(form, "redirectUris"),
          confidential: form.has("confidential"),
          trusted: form.has("trusted"),
        })
      }
      answer={(registered) => <ClientCredentials {...registered} />}
    >
      <Input label="Name" hint="Members see it when they sign in." name="name" autoComplete="off" required />
      <Lines label="Redirect addresses" hint="One a line." name="redirectUris" required />
      <Check label="Give it a secret" hint="For an app that runs on a server." name="confidential" />
      <Check
        label="Trust it"
        hint="It may ask members to let it decide requests and administer. Never trust an AI host."
        name="trusted"
      />
    </Ask>
  );
}

function AddService(): ReactNode {
  return (
    <Ask
      label="Add a service account"
      title="Add a service account"
      submit="Add"
      send={(form) =>
        register({ kind: "service", name: textIn(form, "name"), roles: rolesIn(form) as ("author" | "auditor")[] })
      }
      answer={(registered) => <ClientCredentials {...registered} />}
    >
      <Input label="Name" hint="It acts under this name, with no person." name="name" autoComplete="off" required />
      <RoleChoices held={[]} offered={["author", "auditor"]} />
    </Ask>
  );
}

function AddSetUpAccount(): ReactNode {
  return (
    <Ask
      label="Add a set-up account"
      title="Add a set-up account"
      submit="Add"
      send={(form) => register({ kind: "service", name: textIn(form, "name"), setUp: true })}
      answer={(registered) => <ClientCredentials {...registered} />}
    >
      <p>
        It runs <code>countersign config</code> from CI, and can do nothing else. Under dual control, no admin approves
        what it asks for.
      </p>
      <Input label="Name" name="name" autoComplete="off" required />
    </Ask>
  );
}

function Access({ kind, roles, setUp, confidential, trusted, redirectUris }: Client): ReactNode {
  if (kind === "service") return `Service account: ${setUp ? "applies the set-up" : rolesInWords(roles)}`;
  return (
    <>
      {trusted ? "Trusted app" : "App"}, {confidential ? "with a secret" : "with no secret"}
      {redirectUris.map((uri) => (
        <p key={uri}>
          <Code>{uri}</Code>
        </p>
      ))}
    </>
  );
}

const COLUMNS: Column<Client>[] = [
  { heading: "Name", cell: ({ name }) => <Text>{name}</Text> },
  { heading: "Client ID", cell: ({ id }) => <Code>{id}</Code> },
  { heading: "Kind", cell: (client) => <Access {...client} /> },
  { heading: "Added", cell: ({ createdAt }) => <Moment at={createdAt} /> },
  {
    heading: "Change",
    cell: ({ id, name }) => (
      <Ask
        label="Remove"
        about={name}
        title={`Remove ${name}?`}
        submit="Remove"
        danger
        send={() => api.call("DELETE /clients/:id", { params: { id } })}
      >
        <p>Its access ends at once, for everyone who uses it.</p>
      </Ask>
    ),
  },
];

export function Clients(): ReactNode {
  const clients = useAll("GET /clients");
  return (
    <Card title="Apps and service accounts">
      <div className="actions">
        <AddApp />
        <AddService />
        <AddSetUpAccount />
      </div>
      <Loaded query={clients} noun="the clients">
        {(rows) =>
          rows.length > 0 ? (
            <Table label="Clients" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />
          ) : (
            <p className="aside">There are none. Most hosts register themselves, and need nothing here.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
