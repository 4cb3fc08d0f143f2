import type { ReactNode } from "react";
import type { WorkflowArgument } from "#api";
import { Button } from "../ui/button.tsx";
import { Check, Input, Lines, Select } from "../ui/field.tsx";

const TYPES: Record<WorkflowArgument["type"], string> = {
  text: "Text",
  number: "Number",
  integer: "Whole number",
  boolean: "Yes or no",
  date: "Date",
  choice: "Choice",
};

/** An argument as it is being typed. */
interface Row extends Omit<WorkflowArgument, "choices"> {
  key: number;
  choices: string;
}

let rowsMade = 0;

export function rowOf({ choices = [], ...argument }: WorkflowArgument): Row {
  rowsMade += 1;
  return { ...argument, key: rowsMade, choices: choices.join("\n") };
}

export function argumentOf({ key: _, choices, ...argument }: Row): WorkflowArgument {
  const lines = choices.split("\n").filter((line) => line.trim() !== "");
  return argument.type === "choice" ? { ...argument, choices: lines } : argument;
}

export function ArgumentFields({ rows, onChange }: { rows: Row[]; onChange(rows: Row[]): void }): ReactNode {
  const change = (row: Row, to: Partial<Row>): void =>
    onChange(rows.map((one) => (one === row ? { ...row, ...to } : one)));
  const add = (): void => onChange([...rows, rowOf({ name: "", label: "", type: "text", required: true })]);
  return (
    <fieldset>
      <legend>Arguments</legend>
      {rows.map((row, index) => (
        <fieldset key={row.key} className="entry">
          <legend>Argument {index + 1}</legend>
          <div className="fields">
            <Input
              label="Label"
              required
              value={row.label}
              onChange={({ target }) => change(row, { label: target.value })}
            />
            <Input
              label="Name in the prompt"
              required
              value={row.name}
              onChange={({ target }) => change(row, { name: target.value })}
            />
            <Select
              label="Type"
              value={row.type}
              onChange={({ target }) => change(row, { type: target.value as Row["type"] })}
            >
              {Object.entries(TYPES).map(([type, label]) => (
                <option key={type} value={type}>
                  {label}
                </option>
              ))}
            </Select>
            {row.type === "choice" && (
              <Lines
                label="Choices"
                hint="One on each line."
                rows={3}
                required
                value={row.choices}
                onChange={({ target }) => change(row, { choices: target.value })}
              />
            )}
          </div>
          <Check
            label="Required"
            checked={row.required}
            onChange={({ target }) => change(row, { required: target.checked })}
          />
          <Button
            kind="quiet"
            aria-label={`Remove argument ${index + 1}`}
            onClick={() => onChange(rows.filter((one) => one !== row))}
          >
            Remove
          </Button>
        </fieldset>
      ))}
      <div className="actions">
        <Button icon="plus" onClick={add}>
          Add an argument
        </Button>
      </div>
    </fieldset>
  );
}
