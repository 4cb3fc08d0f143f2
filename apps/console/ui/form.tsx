import type { ReactNode } from "react";
import type { Change } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Refused } from "./outcome.tsx";

export const textIn = (form: FormData, name: string): string => String(form.get(name) ?? "").trim();

/** The values of the boxes that are ticked. `Choice` is what the page gave them as values. */
export const listIn = <Choice extends string = string>(form: FormData, name: string): Choice[] =>
  form.getAll(name) as Choice[];

export const linesIn = (form: FormData, name: string): string[] =>
  textIn(form, name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export interface FormProps<Answer> {
  change: Change<Answer, FormData>;
  /** Tells it from other forms at the same address. */
  name?: string;
  /** The words on the button. */
  submit: string;
  danger?: boolean | undefined;
  onDone?(answer: Answer, form: HTMLFormElement): void;
  /** Further buttons. */
  beside?: ReactNode;
  children: ReactNode;
}

/** Fields that one change reads. After a refusal they keep what was typed. */
export function Form<Answer>({ name, change, submit, danger, onDone, beside, children }: FormProps<Answer>): ReactNode {
  return (
    <form
      name={name}
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        if (!change.isPending) change.mutate(new FormData(form), { onSuccess: (answer) => onDone?.(answer, form) });
      }}
    >
      {children}
      {change.error && <Refused error={change.error} />}
      <div className="actions">
        <Button type="submit" kind={danger ? "danger" : "primary"} busy={change.isPending}>
          {submit}
        </Button>
        {beside}
      </div>
    </form>
  );
}
