import { type ReactNode, useId } from "react";

interface Control {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface FieldProps {
  label: string;
  hint: string;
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
