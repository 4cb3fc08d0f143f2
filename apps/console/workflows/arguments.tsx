import type { ReactNode } from "react";
import type { WorkflowArgument } from "#api";
import { useTyped } from "../saving/form-state.ts";
import { useRows } from "../saving/rows.ts";
import { Button } from "../ui/button.tsx";
import { Check, Choices, Input, Lines, Select } from "../ui/field.tsx";
import { linesIn, listIn, textIn } from "../ui/form.tsx";

const TYPES: Record<WorkflowArgument["type"], string> = {
  text: "Text",
  number: "Number",
  integer: "Whole number",
  boolean: "Yes or no",
  date: "Date",
  choice: "Choice",
};

const keyOf = ({ name }: WorkflowArgument): string => `argument-${name}`;

export const argumentsIn = (form: FormData): WorkflowArgument[] =>
  listIn(form, "arguments").map((key) => ({
    name: textIn(form, `${key}.name`),
    label: textIn(form, `${key}.label`),
    type: textIn(form, `${key}.type`) as WorkflowArgument["type"],
    required: form.has(`${key}.required`),
    ...(form.has(`${key}.choices`) && { choices: linesIn(form, `${key}.choices`) }),
  }));

function Argument({ row, index, stored }: { row: string; index: number; stored?: WorkflowArgument }): ReactNode {
  const field = (part: string): { name: string; path: string } => ({
    name: `${row}.${part}`,
    path: `arguments.${index}.${part}`,
  });
  const type = stored?.type ?? "text";
  return (
    <>
      <input type="hidden" name="arguments" value={row} />
      <div className="fields">
        <Input label="Label" {...field("label")} required defaultValue={stored?.label} />
        <Input label="Name in the prompt" {...field("name")} required defaultValue={stored?.name} />
        <Select label="Type" {...field("type")} defaultValue={type}>
          {Object.entries(TYPES).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
        {useTyped(`${row}.type`, type) === "choice" && (
          <Lines
            label="Choices"
            hint="One on each line."
            {...field("choices")}
            rows={3}
            required
            defaultValue={stored?.choices?.join("\n")}
          />
        )}
      </div>
      <Check label="Required" name={`${row}.required`} defaultChecked={stored?.required ?? true} />
    </>
  );
}

export function ArgumentFields({ stored }: { stored: WorkflowArgument[] }): ReactNode {
  const rows = useRows("arguments", stored.map(keyOf));
  return (
    <Choices legend="Arguments" path="arguments">
      {rows.keys.map((row, index) => (
        <fieldset key={row} className="entry">
          <legend>Argument {index + 1}</legend>
          <Argument row={row} index={index} stored={stored.find((one) => keyOf(one) === row)} />
          <Button kind="quiet" aria-label={`Remove argument ${index + 1}`} onClick={() => rows.remove(row)}>
            Remove
          </Button>
        </fieldset>
      ))}
      <div className="actions">
        <Button icon="plus" onClick={rows.add}>
          Add an argument
        </Button>
      </div>
    </Choices>
  );
}
