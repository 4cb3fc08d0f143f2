import type { ReactNode } from "react";
import type { Item, Output } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { Card } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { ShownOnce } from "../ui/outcome.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { useNames } from "./people.tsx";

export function ScimCredentials({ baseUrl, token }: Output<"POST /scim-tokens">): ReactNode {
  return (
    <>
      <Notice tone="good" title="The SCIM URL" announce>
        <Copyable name="the SCIM URL">{baseUrl}</Copyable>
      </Notice>
      <ShownOnce title="The SCIM token" secret={token}>
        Give it and the URL to your directory.
      </ShownOnce>
    </>
  );
}

export function ScimTokens(): ReactNode {
  const tokens = useAll("GET /scim-tokens");
  const nameOf = useNames();
  const columns: Column<Item<"GET /scim-tokens">>[] = [
    { heading: "Name", cell: ({ name }) => <Text>{name}</Text> },
    { heading: "Made by", cell: ({ createdBy }) => <Text>{nameOf(createdBy)}</Text> },
    { heading: "Made", cell: ({ createdAt }) => <Moment at={createdAt} /> },
    {
      heading: "Change",
      cell: ({ id, name }) => (
        <Ask
          label="Revoke"
          about={name}
          title={`Revoke ${name}?`}
          submit="Revoke"
          danger
          send={() => api.call("DELETE /scim-tokens/:id", { params: { id } })}
        >
          <p>Its people and teams stay, but the directory can no longer remove a leaver with it.</p>
        </Ask>
      ),
    },
  ];
  const add = (
    <Ask
      label="New SCIM token"
      title="New SCIM token"
      submit="Make the token"
      send={(form) => api.call("POST /scim-tokens", { body: { name: textIn(form, "name") } })}
      answer={(made) => <ScimCredentials {...made} />}
    >
      <Input
        label="Name"
        hint="Whoever holds the token can add people, fill teams and remove any member."
        name="name"
        autoComplete="off"
        required
      />
    </Ask>
  );
  return (
    <Card title="SCIM tokens" beside={add}>
      <Loaded query={tokens} noun="the SCIM tokens">
        {(rows) =>
          rows.length > 0 ? (
            <Table label="SCIM tokens" columns={columns} rows={rows} keyOf={({ id }) => id} />
          ) : (
            <p className="aside">There are none. With one, Entra or Okta fills teams and removes leavers.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
