import type { ReactNode } from "react";
import type { ToolSet, ToolSetView } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { AskToEdit, ONLY_IF_NEW, sourceAt } from "../saving/editor.tsx";
import { Card } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Check, Choices, Input, Lines } from "../ui/field.tsx";
import { linesIn, listIn, textIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";

function save(name: string, form: FormData, headers: Record<string, string>): Promise<unknown> {
  const body = { commands: linesIn(form, "commands"), groups: listIn(form, "groups") };
  return api.call("PUT /tool-sets/:name", { params: { name }, body, headers });
}

function Fields({ commands, groups, teams }: ToolSet & { teams: string[] }): ReactNode {
  const offered = [...new Set([...teams, ...groups])];
  return (
    <>
      <Lines
        label="Tools"
        hint="A name or a pattern on each line, such as files_read_*."
        name="commands"
        required
        defaultValue={commands.join("\n")}
      />
      {offered.length > 0 && (
        <Choices legend="Only for these teams" path="groups">
          {offered.map((team) => (
            <Check key={team} label={team} name="groups" value={team} defaultChecked={groups.includes(team)} />
          ))}
        </Choices>
      )}
    </>
  );
}

function Actions({ name, teams }: { name: string; teams: string[] }): ReactNode {
  return (
    <div className="actions">
      <AskToEdit
        label="Edit"
        about={name}
        title={`The tool set ${name}`}
        submit="Save the tool set"
        source={sourceAt("GET /tool-sets/:name", { params: { name } })}
        save={(form, { headers }) => save(name, form, headers)}
      >
        {(stored) => <Fields {...stored} teams={teams} />}
      </AskToEdit>
      <Ask
        label="Delete"
        about={name}
        title={`Delete the tool set ${name}?`}
        submit="Delete"
        danger
        send={() => api.call("DELETE /tool-sets/:name", { params: { name } })}
      >
        <p>Hosts that use its address lose their connection.</p>
      </Ask>
    </div>
  );
}

export const TOOL_SET_COLUMNS: Column<ToolSetView>[] = [
  { heading: "Tool set", cell: ({ name }) => <Text>{name}</Text> },
  { heading: "Address", cell: ({ name, url }) => <Copyable name={`the address of ${name}`}>{url}</Copyable> },
  {
    heading: "Tools",
    cell: ({ commands, unmatched }) => (
      <>
        <Text>{commands.join(", ")}</Text>
        {unmatched.length > 0 && (
          <span className="aside">
            No tool fits <Text>{unmatched.join(", ")}</Text>
          </span>
        )}
      </>
    ),
  },
  { heading: "For", cell: ({ groups }) => <Text>{groups.join(", ") || "Everyone"}</Text> },
];

export function ToolSets(): ReactNode {
  const teams = useAll("GET /groups").data?.map(({ name }) => name);
  const change: Column<ToolSetView> = {
    heading: "Change",
    cell: ({ name }) => teams && <Actions name={name} teams={teams} />,
  };
  const add = teams && (
    <Ask
      label="New tool set"
      title="New tool set"
      submit="Save the tool set"
      send={(form) => save(textIn(form, "name"), form, ONLY_IF_NEW)}
    >
      <Input label="Name" hint="It is part of the address: lower-case letters, digits, - and _." name="name" required />
      <Fields commands={[]} groups={[]} teams={teams} />
    </Ask>
  );
  return (
    <Card title="Tool sets" beside={add}>
      <p className="aside">
        A tool set is a short list of tools at an address of its own. It grants nothing: roles and policy still apply.
      </p>
      <Loaded query={useAll("GET /tool-sets")} noun="the tool sets">
        {(rows) =>
          rows.length > 0 && (
            <Table label="Tool sets" columns={[...TOOL_SET_COLUMNS, change]} rows={rows} keyOf={({ name }) => name} />
          )
        }
      </Loaded>
    </Card>
  );
}
