import type { ReactNode } from "react";
import type { Group } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { Ask } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";
import { listIn, textIn } from "../ui/form.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Forewarned } from "./forewarning.tsx";
import { PeopleChoices, useNames } from "./people.tsx";

const save = (name: string, form: FormData): Promise<unknown> =>
  api.call("PUT /groups/:name", { params: { name }, body: { members: listIn(form, "people") } });

function MemberChoices({ members }: Pick<Group, "members">): ReactNode {
  return (
    <fieldset>
      <legend>Members</legend>
      <PeopleChoices chosen={members} />
    </fieldset>
  );
}

function Actions({ name, members }: Group): ReactNode {
  return (
    <div className="actions">
      <Ask
        label="Edit"
        about={name}
        title={`The group ${name}`}
        submit="Save the group"
        send={(form) => save(name, form)}
      >
        <Forewarned read={(form) => ({ group: { name, members: listIn(form, "people") } })}>
          <MemberChoices members={members} />
        </Forewarned>
      </Ask>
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
  const nameOf = useNames();
  const columns: Column<Group>[] = [
    { heading: "Group", cell: ({ name }) => <Text>{name}</Text> },
    { heading: "Members", cell: ({ members }) => <Text>{members.map(nameOf).join(", ") || "Nobody"}</Text> },
    { heading: "Change", cell: (group) => <Actions {...group} /> },
  ];

  function create(form: FormData): Promise<unknown> {
    const name = textIn(form, "name");
    if (groups.data?.some((group) => group.name === name))
      throw new Error("A group has that name already. Edit it, or choose another name.");
    return save(name, form);
  }

  const add = (
    <Ask label="New group" title="New group" submit="Save the group" send={create}>
      <Input label="Name" name="name" required />
      <MemberChoices members={[]} />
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
