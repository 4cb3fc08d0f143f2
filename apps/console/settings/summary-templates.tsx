import type { ReactNode } from "react";
import type { SummaryTemplate } from "#api";
import { MAX_SUMMARY_TEMPLATE_CHARS } from "#core";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { AskToEdit, ONLY_IF_NEW, sourceAt } from "../saving/editor.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code } from "../ui/text.tsx";

const save = (command: string, form: FormData, headers: Record<string, string>): Promise<SummaryTemplate> =>
  api.call("PUT /summary-templates/:command", {
    params: { command },
    body: { template: textIn(form, "template") },
    headers,
  });

const TemplateField = ({ stored }: { stored?: string }): ReactNode => (
  <Input
    label="Template"
    hint="Words, with fields of the input in braces: Pay {amount} to {payee.name}"
    name="template"
    defaultValue={stored}
    maxLength={MAX_SUMMARY_TEMPLATE_CHARS}
    autoComplete="off"
    required
  />
);

function Changes({ command }: SummaryTemplate): ReactNode {
  const params = { command };
  return (
    <div className="actions">
      <AskToEdit
        label="Edit the template"
        about={command}
        title={`The summary of ${command}`}
        submit="Save"
        source={sourceAt("GET /summary-templates/:command", { params })}
        save={(form, { headers }) => save(command, form, headers)}
      >
        {({ template }) => <TemplateField stored={template} />}
      </AskToEdit>
      <Ask
        label="Delete the template"
        about={command}
        title={`Delete the template of ${command}?`}
        submit="Delete"
        danger
        send={() => api.call("DELETE /summary-templates/:command", { params })}
      >
        <p>Its summaries are then made from its schema.</p>
      </Ask>
    </div>
  );
}

const COLUMNS: Column<SummaryTemplate>[] = [
  { heading: "Command", cell: ({ command }) => <Code>{command}</Code> },
  { heading: "Template", cell: ({ template }) => <Code>{template}</Code> },
  { heading: "Change", cell: (template) => <Changes {...template} /> },
];

export function SummaryTemplates(): ReactNode {
  const add = (
    <Ask
      label="Add a template"
      title="Add a template"
      submit="Add"
      send={(form) => save(textIn(form, "command").trim(), form, ONLY_IF_NEW)}
    >
      <Input label="Command" hint="Its name, as a request shows it." name="command" autoComplete="off" required />
      <TemplateField />
    </Ask>
  );
  return (
    <Card title="Summaries" beside={add}>
      <p className="aside">Each request has a line of its key arguments. A template chooses them for one command.</p>
      <Loaded query={useAll("GET /summary-templates")} noun="the templates">
        {(rows) =>
          rows.length > 0 && <Table label="Templates" columns={COLUMNS} rows={rows} keyOf={({ command }) => command} />
        }
      </Loaded>
    </Card>
  );
}
