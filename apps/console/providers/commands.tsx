import { type ReactNode, useState } from "react";
import type { Effect } from "#api";
import { usePaged } from "../api/queries.ts";
import type { Provider, ProviderCommand } from "../api/shapes.ts";
import type { Edited } from "../saving/editor.tsx";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Check, Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Search } from "../ui/search.tsx";
import { PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { EffectPatterns } from "./effect-patterns.tsx";
import type { PartProps } from "./overview.tsx";
import { adjustProvider, EditProvider } from "./saving.tsx";
import { hasSuggestion, Suggestions } from "./suggestions.tsx";

export const EFFECTS: Record<Effect, { label: string; tone: Tone; meaning: string }> = {
  read: { label: "Read", tone: "neutral", meaning: "changes nothing" },
  write: { label: "Write", tone: "info", meaning: "runs at once" },
  consequential: { label: "Consequential", tone: "warning", meaning: "needs an approval" },
};

const entryOf = <T,>(map: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(map, key) ? map[key] : undefined;

function EditCommand({ provider, command }: { provider: Provider; command: ProviderCommand }): ReactNode {
  const { name, key } = command;
  const effectIn = ({ effects }: Provider): Effect => entryOf(effects, key) ?? command.effect;

  function save(form: FormData, edited: Edited<Provider>): Promise<unknown> {
    const { stored } = edited;
    const { [key]: _before, ...names } = stored.names;
    const [chosen, exposed] = [textIn(form, "effect") as Effect, textIn(form, "name")];
    return adjustProvider(edited, {
      effects: chosen === effectIn(stored) ? stored.effects : { ...stored.effects, [key]: chosen },
      names: exposed ? { ...names, [key]: exposed } : names,
      pinned: [...stored.pinned.filter((other) => other !== key), ...(form.has("pinned") ? [key] : [])],
    });
  }

  return (
    <EditProvider provider={provider.name} about={name} formName={`command ${key}`} title={name} save={save}>
      {(stored) => (
        <>
          <Select
            label="Effect"
            hint={`The service suggests: ${command.suggestedEffect}.`}
            name="effect"
            defaultValue={effectIn(stored)}
          >
            {Object.entries(EFFECTS).map(([value, { label, meaning }]) => (
              <option key={value} value={value}>
                {label}: {meaning}
              </option>
            ))}
          </Select>
          <Input
            label="Name"
            hint="Left empty, it is made from the service's own. Policy and rules go by this name."
            name="name"
            path={[`names.${key}`, "names"]}
            defaultValue={entryOf(stored.names, key)}
          />
          <Check
            label="Pin it"
            hint="Hosts see it as a tool of its own, however many commands there are."
            name="pinned"
            defaultChecked={stored.pinned.includes(key)}
          />
        </>
      )}
    </EditProvider>
  );
}

function columnsFor({ provider, editable }: PartProps): Column<ProviderCommand>[] {
  const edit: Column<ProviderCommand> = {
    heading: "Actions",
    cell: (command) => (
      <div className="actions">
        <EditCommand provider={provider} command={command} />
      </div>
    ),
  };
  return [
    {
      heading: "Command",
      cell: ({ name, title }) => (
        <>
          <Code>{name}</Code>
          <span className="aside">
            <Text>{title}</Text>
          </span>
        </>
      ),
    },
    {
      heading: "Effect",
      cell: (command) => (
        <>
          <span className="badges">
            <Badge tone={EFFECTS[command.effect].tone}>{EFFECTS[command.effect].label}</Badge>
            {command.pinned && <Badge tone="good">Pinned</Badge>}
            {command.heldBack && <Badge tone="bad">Held back</Badge>}
          </span>
          {hasSuggestion(command) && <span className="aside">The service suggests: {command.suggestedEffect}</span>}
        </>
      ),
    },
    ...(editable ? [edit] : []),
  ];
}

export function Commands(props: PartProps): ReactNode {
  const { name, commandCount, skipped, effectWarnings } = props.provider;
  const [q, setWords] = useState("");
  const list = usePaged("GET /providers/:name/commands", { params: { name }, query: { q } });
  return (
    <Card
      title={`Commands (${commandCount})`}
      beside={
        props.editable && (
          <div className="actions">
            <EffectPatterns name={name} />
            <Suggestions name={name} />
          </div>
        )
      }
    >
      {effectWarnings.map((warning) => (
        <Notice key={warning} tone="warning" title="A pattern does less than it seems to">
          <p>
            <Text>{warning}</Text>
          </p>
        </Notice>
      ))}
      <Search label="Find a command" onSearch={setWords} />
      <PagedList list={list} noun="commands" empty={<p className="aside">No command matches.</p>}>
        {(rows) => <Table label="Commands" columns={columnsFor(props)} rows={rows} keyOf={({ key }) => key} />}
      </PagedList>
      {skipped.length > 0 && (
        <details>
          <summary>{skipped.length} could not be used</summary>
          <ul>
            {skipped.map(({ key, reason }) => (
              <li key={key}>
                <Code>{key}</Code>: <Text>{reason}</Text>
              </li>
            ))}
          </ul>
        </details>
      )}
    </Card>
  );
}
