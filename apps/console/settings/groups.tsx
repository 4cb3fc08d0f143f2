import { type ReactNode, useState } from "react";
import type { Given, Group } from "#api";
import { memberLabel } from "#core";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import type { Member } from "../api/shapes.ts";
import { AskToEdit, ONLY_IF_NEW, sourceAt } from "../saving/editor.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Check, Choices, Input } from "../ui/field.tsx";
import { listIn, textIn } from "../ui/form.tsx";
import { Go } from "../ui/go.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Forewarned } from "./forewarning.tsx";
import { useNames } from "./people.tsx";

const NAMES_SHOWN = 5;
const CHOICES_WITHOUT_SEARCH = 20;

function bodyOf(form: FormData): Given<"PUT /groups/:name", "body"> {
  const identityProviderGroup = textIn(form, "identityProviderGroup");
  return identityProviderGroup
    ? { identityProviderGroup }
    : { members: listIn(form, "people"), identityProviderGroup: null };
}

const save = (name: string, form: FormData, headers: Record<string, string>): Promise<unknown> =>
  api.call("PUT /groups/:name", { params: { name }, body: bodyOf(form), headers });

function Fields({ members, stored }: { members: Member[]; stored?: Group }): ReactNode {
  const [words, setWords] = useState("");
  const chosen = new Set(stored?.members);
  return (
    <>
      <Input
        label="Fill it from the identity provider's group"
        hint="As its tokens spell it. Leave this empty to choose the members below."
        name="identityProviderGroup"
        defaultValue={stored?.identityProviderGroup ?? ""}
      />
      {members.length > CHOICES_WITHOUT_SEARCH && (
        <input
          type="search"
          aria-label="Find a member"
          placeholder="Find a member"
          onChange={({ target }) => setWords(target.value.toLowerCase())}
        />
      )}
      <Choices legend="Members" path="members">
        {members.map((member) => (
          // Hidden and not left out, so that the form still sends whoever is ticked.
          <div key={member.id} hidden={!`${member.name} ${member.email}`.toLowerCase().includes(words)}>
            <Check
              label={member.name}
              hint={memberLabel(member)}
              name="people"
              value={member.id}
              defaultChecked={chosen.has(member.id)}
            />
          </div>
        ))}
      </Choices>
    </>
  );
}

function Actions({ group: { name, source }, members }: { group: Group; members: Member[] }): ReactNode {
  return (
    <div className="actions">
      {source !== "scim" && (
        <AskToEdit
          label="Edit"
          about={name}
          title={`The team ${name}`}
          submit="Save the team"
          source={sourceAt("GET /groups/:name", { params: { name } })}
          save={(form, { headers }) => save(name, form, headers)}
        >
          {(stored) => (
            <Forewarned read={(form) => ({ group: { name, members: listIn(form, "people") } })}>
              <Fields members={members} stored={stored} />
            </Forewarned>
          )}
        </AskToEdit>
      )}
      <Ask
        label="Delete"
        about={name}
        title={`Delete the team ${name}?`}
        submit="Delete"
        danger
        send={() => api.call("DELETE /groups/:name", { params: { name } })}
      >
        <p>Its members keep their roles.{source === "scim" && " The directory may make it again."}</p>
      </Ask>
    </div>
  );
}

function Source({ source, identityProviderGroup, waiting }: Group): ReactNode {
  return (
    <>
      <Text>
        {source === "identity_provider"
          ? `The identity provider's group ${identityProviderGroup}`
          : source === "scim"
            ? "SCIM"
            : "By hand"}
      </Text>
      {waiting && (
        <p className="aside">
          <Text>{waiting.reason}</Text>{" "}
          {waiting.approvalId && <Go to={`approvals/${waiting.approvalId}`}>See the request</Go>}
        </p>
      )}
    </>
  );
}

export function Groups(): ReactNode {
  const groups = useAll("GET /groups");
  const members = useAll("GET /members").data;
  const nameOf = useNames();
  const namesOf = (ids: string[]): string => {
    const more = ids.length > NAMES_SHOWN ? ` and ${ids.length - NAMES_SHOWN} more` : "";
    return ids.slice(0, NAMES_SHOWN).map(nameOf).join(", ") + more || "Nobody";
  };
  const columns: Column<Group>[] = [
    { heading: "Team", cell: ({ name }) => <Text>{name}</Text> },
    { heading: "Members", cell: (group) => <Text>{namesOf(group.members)}</Text> },
    { heading: "Filled", cell: (group) => <Source {...group} /> },
    { heading: "Change", cell: (group) => members && <Actions group={group} members={members} /> },
  ];

  const add = members && (
    <Ask
      label="New team"
      title="New team"
      submit="Save the team"
      send={(form) => save(textIn(form, "name"), form, ONLY_IF_NEW)}
    >
      <Input label="Name" name="name" required />
      <Fields members={members} />
    </Ask>
  );
  return (
    <Card title="Teams" beside={add}>
      <Loaded query={groups} noun="the teams">
        {(rows) =>
          rows.length > 0 ? (
            <Table label="Teams" columns={columns} rows={rows} keyOf={({ name }) => name} />
          ) : (
            <p className="aside">There are none. A team names some members, for policies and approval rules to use.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
