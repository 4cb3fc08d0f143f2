import type { ReactNode } from "react";
import type { Item } from "#api";
import { api } from "../api/client.ts";
import { useAll, useResource } from "../api/queries.ts";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { ShownOnce } from "../ui/outcome.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { TimeLeft } from "../ui/time.tsx";
import { RoleChoices, rolesIn, rolesInWords } from "./roles.tsx";

type Invitation = Item<"GET /invitations">;

const COLUMNS: Column<Invitation>[] = [
  { heading: "Invited", cell: ({ email }) => <Text>{email}</Text> },
  { heading: "Roles", cell: ({ roles }) => rolesInWords(roles) },
  { heading: "Time left", cell: ({ expiresAt }) => <TimeLeft until={expiresAt} /> },
  {
    heading: "Change",
    cell: ({ id, email }) => (
      <Ask
        label="Withdraw"
        about={email}
        title={`Withdraw the invitation of ${email}?`}
        submit="Withdraw"
        danger
        send={() => api.call("DELETE /invitations/:id", { params: { id } })}
      >
        <p>Its link stops working.</p>
      </Ask>
    ),
  },
];

export function Invitations(): ReactNode {
  const invitations = useAll("GET /invitations");
  const passwords = useResource("GET /identity-provider").data?.passwords;
  if (passwords === false) {
    return (
      <Card title="Invitations">
        <p className="aside">Passwords are off, so people join by signing in through the identity provider.</p>
      </Card>
    );
  }
  const invite = (
    <Ask
      label="Invite someone"
      title="Invite someone"
      submit="Make the link"
      send={(form) => api.call("POST /invitations", { body: { email: textIn(form, "email"), roles: rolesIn(form) } })}
      answer={({ url }) => (
        <ShownOnce title="The invitation link" secret={url}>
          Send it to them yourself. It works once.
        </ShownOnce>
      )}
    >
      <Input label="Email" name="email" type="email" autoComplete="off" required />
      <RoleChoices held={[]} />
    </Ask>
  );
  return (
    <Card title="Invitations" beside={invite}>
      <Loaded query={invitations} noun="the invitations">
        {(rows) =>
          rows.length > 0 ? (
            <Table label="Invitations" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />
          ) : (
            <p className="aside">
              None is open. An invitation is a link with which one person sets a name and a password.
            </p>
          )
        }
      </Loaded>
    </Card>
  );
}
