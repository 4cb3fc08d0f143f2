import type { ReactNode } from "react";
import { isSetUpAccount } from "#core";
import { api } from "../api/client.ts";
import { useAll, useResource } from "../api/queries.ts";
import type { Member } from "../api/shapes.ts";
import { AskToEdit, sourceAt } from "../saving/editor.tsx";
import { useSession } from "../session/member.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { listIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { ShownOnce } from "../ui/outcome.tsx";
import { Person } from "../ui/person.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Forewarned, Forewarning } from "./forewarning.tsx";
import { RoleChoices, rolesIn, rolesInWords } from "./roles.tsx";

const SIGN_IN: Record<Member["signIn"], ReactNode> = {
  password: "Password",
  identity_provider: "Identity provider",
  must_link: <Badge tone="warning">Not linked yet</Badge>,
  client_secret: "Client secret",
  none: <Badge tone="bad">Locked out</Badge>,
};

/** An address tells two people of one name apart. A service account's is made up. */
const called = ({ kind, name, email }: Member): string => (kind === "service" ? name : email);

function RoleChange({ member }: { member: Member }): ReactNode {
  const { id, kind } = member;
  return (
    <AskToEdit
      label="Roles"
      about={called(member)}
      title={`Roles of ${called(member)}`}
      submit="Save roles"
      source={sourceAt("GET /members/:id/roles", { params: { id } })}
      save={async (form, { headers }) =>
        api.call("PUT /members/:id/roles", { params: { id }, body: { roles: rolesIn(form) }, headers })
      }
    >
      {({ roles }) => (
        <Forewarned read={(form) => ({ member: { id, roles: listIn(form, "roles") } })}>
          <RoleChoices held={roles} {...(kind === "service" && { offered: ["author", "auditor"] })} />
        </Forewarned>
      )}
    </AskToEdit>
  );
}

function Reset({ member: { id, email, signIn } }: { member: Member }): ReactNode {
  return (
    <Ask
      label="Reset sign-in"
      about={email}
      title={`Reset the sign-in of ${email}?`}
      submit="Reset sign-in"
      danger
      send={() => api.call("POST /members/:id/reset", { params: { id } })}
      answer={({ url }) =>
        url ? (
          <ShownOnce title="The reset link" secret={url}>
            Whoever opens it becomes this member, so send it to nobody else.
          </ShownOnce>
        ) : (
          <Notice tone="good" title="Their sign-in is reset" announce>
            <p>They can now sign in through the identity provider, and add a new passkey.</p>
          </Notice>
        )
      }
    >
      <p>
        {signIn === "identity_provider"
          ? "They are signed out, and their passkeys and connected hosts stop working. They come back through the identity provider."
          : "Their password, passkeys and connected hosts stop working. You get a link with which they set a new password."}
      </p>
    </Ask>
  );
}

function Removal({ member }: { member: Member }): ReactNode {
  const { id } = member;
  return (
    <Ask
      label="Remove"
      about={called(member)}
      title={`Remove ${called(member)}?`}
      submit="Remove"
      danger
      send={() => api.call("DELETE /members/:id", { params: { id } })}
    >
      <p>
        Their access ends at once, and open requests that rest on them become void. Their past decisions stay on record.
      </p>
      <Forewarning change={{ member: { id, roles: [] } }} />
    </Ask>
  );
}

function Actions({ member }: { member: Member }): ReactNode {
  // A reset or a removal would end the admin's own session in the middle of the dialog.
  const another = member.id !== useSession().me.id;
  const passwords = useResource("GET /identity-provider").data?.passwords;
  const linked = member.signIn === "identity_provider";
  return (
    <div className="actions">
      {!linked && !isSetUpAccount(member) && <RoleChange member={member} />}
      {another && member.kind === "person" && (linked || passwords) && <Reset member={member} />}
      {another && <Removal member={member} />}
    </div>
  );
}

const COLUMNS: Column<Member>[] = [
  { heading: "Member", cell: ({ name, email }) => <Person name={name} email={email} /> },
  {
    heading: "Roles",
    cell: ({ kind, roles, signIn }) => (
      <>
        {isSetUpAccount({ kind, roles }) ? "Set-up only" : rolesInWords(roles) || "None"}
        {signIn === "identity_provider" && <span className="aside">From their groups</span>}
      </>
    ),
  },
  { heading: "Sign-in", cell: ({ signIn }) => SIGN_IN[signIn] },
  { heading: "Passkey", cell: ({ hasPasskey }) => (hasPasskey ? <Badge tone="good">Enrolled</Badge> : "None") },
  { heading: "Change", cell: (member) => <Actions member={member} /> },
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
