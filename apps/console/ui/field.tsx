import { type ComponentProps, type ReactNode, useId } from "react";
import { Text } from "./text.tsx";

interface Control {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface FieldProps {
  label: string;
  hint?: string | undefined;
  error?: string | undefined;
  /** An input, a select or a textarea, which spreads what it is given. */
  children(control: Control): ReactNode;
}

export function Field({ label, hint, error, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-help`, "aria-invalid": Boolean(error) })}
      <p id={`${id}-help`} className={error ? "field-error" : "aside"} aria-live="polite">
        {error ?? hint}
      </p>
    </div>
  );
}

type Labelled<Tag extends "input" | "select" | "textarea"> = Pick<FieldProps, "label" | "hint"> & ComponentProps<Tag>;

export function Input({ label, hint, ...input }: Labelled<"input">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <input {...control} {...input} />}
    </Field>
  );
}

export function Select({ label, hint, ...select }: Labelled<"select">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <select {...control} {...select} />}
    </Field>
  );
}

export function Lines({ label, hint, ...area }: Labelled<"textarea">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <textarea rows={4} {...control} {...area} />}
    </Field>
  );
}

export function Check({ label, hint, ...input }: Labelled<"input">): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      <span>
        <Text>{label}</Text>
        {hint && (
          <span className="aside">
            <Text>{hint}</Text>
          </span>
        )}
      </span>
    </label>
  );
}
