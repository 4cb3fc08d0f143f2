import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { AskToEdit, sourceAt } from "../saving/editor.tsx";
import { Check, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { spellOut } from "../ui/text.tsx";

export function TeamField({ stored = null }: { stored?: string | null }): ReactNode {
  const teams = useAll("GET /groups").data?.map(({ name }) => name) ?? [];
  return (
    <Select
      label="Serves"
      hint="A team's channel hears only of requests that its members make, or that a rule gives to the team."
      name="team"
      defaultValue={stored ?? ""}
    >
      <option value="">Everyone</option>
      {[...new Set([...(stored ? [stored] : []), ...teams])].map((name) => (
        <option key={name} value={name}>
          The team {spellOut(name)}
        </option>
      ))}
    </Select>
  );
}

export function EditScope({ id, name }: { id: string; name: string }): ReactNode {
  return (
    <AskToEdit
      label="Team and summaries"
      about={name}
      formName={`Scope ${id}`}
      title={`What ${name} is told`}
      submit="Save"
      source={sourceAt("GET /notifications/channels/:id/scope", { params: { id } })}
      save={(form, { headers }) =>
        api.call("PUT /notifications/channels/:id/scope", {
          params: { id },
          body: { team: textIn(form, "team") || null, showSummary: form.has("showSummary") },
          headers,
        })
      }
    >
      {({ team, showSummary }) => (
        <>
          <TeamField stored={team} />
          <Check
            label="Show each request's summary"
            hint="Everyone who reads the channel then sees key arguments, such as paths, amounts and payees."
            name="showSummary"
            defaultChecked={showSummary}
          />
        </>
      )}
    </AskToEdit>
  );
}
