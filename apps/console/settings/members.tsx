import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import type { Member } from "../api/shapes.ts";
import { useSession } from "../session/member.ts";
import { Badge } from "../ui/badge.tsx";
import { Ask } from "../ui/dialog.tsx";
import { listIn } from "../ui/form.tsx";
import { ShownOnce } from "../ui/outcome.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Forewarned, Forewarning } from "./forewarning.tsx";
import { RoleChoices, rolesIn, rolesInWords } from "./roles.tsx";

function Actions({ id, email, roles }: Member): ReactNode {
  // Either would end the admin's own session in the middle of the dialog.
  const another = id !== useSession().me.id;
  return (
    <div className="actions">
      <Ask
        label="Roles"
        about={email}
        title={`Roles of ${email}`}
        submit="Save roles"
        send={(form) => api.call("PUT /members/:id/roles", { params: { id }, body: { roles: rolesIn(form) } })}
      >
        <Forewarned read={(form) => ({ member: { id, roles: listIn(form, "roles") } })}>
          <RoleChoices held={roles} />
        </Forewarned>
      </Ask>
      {another && (
        <>
          <Ask
            label="Reset sign-in"
            about={email}
            title={`Reset the sign-in of ${email}?`}
            submit="Reset sign-in"
            danger
            send={() => api.call("POST /members/:id/reset", { params: { id } })}
            answer={({ url }) => (
              <ShownOnce title="The reset link" secret={url}>
                Whoever opens it becomes this member, so send it to nobody else.
              </ShownOnce>
            )}
          >
            <p>
              Their password, passkey and connected hosts stop working. You get a link with which they set a new
              password.
            </p>
          </Ask>
          <Ask
            label="Remove"
            about={email}
            title={`Remove ${email}?`}
            submit="Remove"
            danger
            send={() => api.call("DELETE /members/:id", { params: { id } })}
          >
            <p>
              Their access ends at once, and open requests that rest on them become void. Their past decisions stay on
              record.
            </p>
            <Forewarning change={{ member: { id, roles: [] } }} />
          </Ask>
        </>
      )}
    </div>
  );
}

const COLUMNS: Column<Member>[] = [
  {
    heading: "Member",
    cell: ({ name, email }) => (
      <>
        <Text>{name}</Text>
        <span className="aside">
          <Text>{email}</Text>
        </span>
      </>
    ),
  },
  { heading: "Roles", cell: ({ roles }) => rolesInWords(roles) },
  { heading: "Passkey", cell: ({ hasPasskey }) => (hasPasskey ? <Badge tone="good">Enrolled</Badge> : "None") },
  { heading: "Change", cell: (member) => <Actions {...member} /> },
];

export function Members(): ReactNode {
  return (
    <Card title="Members">
      <Loaded query={useAll("GET /members")} noun="the members">
        {(rows) => <Table label="Members" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />}
      </Loaded>
    </Card>
  );
}
