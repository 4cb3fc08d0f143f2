import type { ReactNode } from "react";
import type { Group } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import type { Member } from "../api/shapes.ts";
import { AskToEdit, ONLY_IF_NEW, sourceAt } from "../saving/editor.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Choices, Input } from "../ui/field.tsx";
import { listIn, textIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Forewarned } from "./forewarning.tsx";
import { PeopleChoices, useNames } from "./people.tsx";

const save = (name: string, form: FormData, headers: Record<string, string>): Promise<unknown> =>
  api.call("PUT /groups/:name", { params: { name }, body: { members: listIn(form, "people") }, headers });

function MemberChoices({ members, chosen }: { members: Member[]; chosen: string[] }): ReactNode {
  return (
    <Choices legend="Members" path="members">
      <PeopleChoices members={members} chosen={chosen} />
    </Choices>
  );
}

function Actions({ name, members }: { name: string; members: Member[] }): ReactNode {
  return (
    <div className="actions">
      <AskToEdit
        label="Edit"
        about={name}
        title={`The group ${name}`}
        submit="Save the group"
        source={sourceAt("GET /groups/:name", { params: { name } })}
        save={(form, { headers }) => save(name, form, headers)}
      >
        {(stored) => (
          <Forewarned read={(form) => ({ group: { name, members: listIn(form, "people") } })}>
            <MemberChoices members={members} chosen={stored.members} />
          </Forewarned>
        )}
      </AskToEdit>
      <Ask
        label="Delete"
        about={name}
        title={`Delete the group ${name}?`}
        submit="Delete"
        danger
        send={() => api.call("DELETE /groups/:name", { params: { name } })}
      >
        <p>Its members keep their roles.</p>
      </Ask>
    </div>
  );
}

export function Groups(): ReactNode {
  const groups = useAll("GET /groups");
  const members = useAll("GET /members").data;
  const nameOf = useNames();
  const columns: Column<Group>[] = [
    { heading: "Group", cell: ({ name }) => <Text>{name}</Text> },
    { heading: "Members", cell: (group) => <Text>{group.members.map(nameOf).join(", ") || "Nobody"}</Text> },
    { heading: "Change", cell: ({ name }) => members && <Actions name={name} members={members} /> },
  ];

  const add = members && (
    <Ask
      label="New group"
      title="New group"
      submit="Save the group"
      send={(form) => save(textIn(form, "name"), form, ONLY_IF_NEW)}
    >
      <Input label="Name" name="name" required />
      <MemberChoices members={members} chosen={[]} />
    </Ask>
  );
  return (
    <Card title="Groups" beside={add}>
      <Loaded query={groups} noun="the groups">
        {(rows) =>
          rows.length > 0 ? (
            <Table label="Groups" columns={columns} rows={rows} keyOf={({ name }) => name} />
          ) : (
            <p className="aside">There are none. A group names some reviewers, so that a rule can ask for them.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
