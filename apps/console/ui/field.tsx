import { Children, type ComponentProps, isValidElement, type ReactNode, useId } from "react";
import { Clash } from "../saving/clash.tsx";
import { type FieldState, type Path, useFault, useField } from "../saving/use-field.ts";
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
  state?: FieldState | undefined;
  /** How a value reads, for a field of one line. */
  show?(value: string): string;
  /** An input, a select or a textarea, which spreads what it is given. */
  children(control: Control): ReactNode;
}

const THEIRS = <span className="theirs">Changed by someone else</span>;

export function Field({ label, hint, error, state, show, children }: FieldProps): ReactNode {
  const id = useId();
  const { clash, isTheirs } = state ?? {};
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-help`, "aria-invalid": Boolean(error) })}
      <p id={`${id}-help`} className={error ? "field-error" : "aside"} aria-live="polite">
        {isTheirs && THEIRS}
        {error ? <Text>{error}</Text> : hint}
      </p>
      {clash && (
        <Clash
          label={label}
          clash={clash}
          shown={show?.(clash.theirs)}
          onSettled={() => document.getElementById(id)?.focus()}
        />
      )}
    </div>
  );
}

type Tag = "input" | "select" | "textarea";

type Labelled<T extends Tag> = Pick<FieldProps, "label" | "hint"> &
  ComponentProps<T> & {
    /** Where its value goes in the API's input, if not under its name. A refusal of that part is shown here. */
    path?: Path;
  };

interface Typing {
  label: string;
  name?: string | undefined;
  path?: Path | undefined;
  value?: unknown;
  defaultValue?: unknown;
  onChange?(event: { target: { value: string } }): void;
}

/** Ties a control to its form's draft. One that is given a `value` keeps its own. */
function useTyping(props: Typing, kind: "text" | "choice"): Pick<FieldProps, "error" | "state"> & { bound: object } {
  const { label, name, path, value, defaultValue, onChange } = props;
  const state = useField(value === undefined ? name : undefined, String(defaultValue ?? ""), { label, kind });
  const error = useFault(name, path, state?.value);
  if (!state) return { error, bound: {} };
  const type: Typing["onChange"] = (event) => {
    state.type(event.target.value);
    onChange?.(event);
  };
  return { error, state, bound: { value: state.value, defaultValue: undefined, onChange: type } };
}

function TextInput(props: Labelled<"input">): ReactNode {
  const { label, hint, path: _path, ...input } = props;
  const { bound, ...field } = useTyping(props as Typing, "text");
  return (
    <Field label={label} hint={hint} show={String} {...field}>
      {(control) => <input {...control} readOnly={field.state?.isSending} {...input} {...bound} />}
    </Field>
  );
}

/** Its value stays in the page. If it is lost on the way, the field asks for it again, so that no save leaves it out. */
function UnkeptInput({ label, hint, path, ...input }: Labelled<"input">): ReactNode {
  const state = useField(input.name, "", { label, kind: "secret" });
  return (
    <Field
      label={label}
      hint={state?.isTyped ? "It is not kept if you leave this page." : hint}
      error={useFault(input.name, path)}
    >
      {(control) => (
        <input
          {...control}
          {...input}
          required={input.required || state?.isTyped}
          onChange={(event) => {
            state?.type(event.target.value && "given");
            input.onChange?.(event);
          }}
        />
      )}
    </Field>
  );
}

/** `secret` is for one that is typed in the clear, such as a webhook's address. */
export function Input({ secret, ...props }: Labelled<"input"> & { secret?: boolean }): ReactNode {
  return secret || props.type === "password" || props.type === "file" ? (
    <UnkeptInput {...props} />
  ) : (
    <TextInput {...props} />
  );
}

export function Select(props: Labelled<"select">): ReactNode {
  const { label, hint, path: _path, ...select } = props;
  const options = Children.toArray(select.children).filter(isValidElement<ComponentProps<"option">>);
  const defaultValue = select.defaultValue ?? options[0]?.props.value;
  const { bound, ...field } = useTyping({ ...props, defaultValue } as Typing, "choice");
  const show = (value: string): string =>
    Children.toArray(options.find((option) => String(option.props.value) === value)?.props.children).join("");
  return (
    <Field label={label} hint={hint} show={show} {...field}>
      {(control) => <select {...control} {...select} {...bound} />}
    </Field>
  );
}

export function Lines(props: Labelled<"textarea">): ReactNode {
  const { label, hint, path: _path, ...area } = props;
  const { bound, ...field } = useTyping(props as Typing, "text");
  return (
    <Field label={label} hint={hint} {...field}>
      {(control) => <textarea rows={4} {...control} readOnly={field.state?.isSending} {...area} {...bound} />}
    </Field>
  );
}

/** A checkbox or, with `type="radio"`, one of several choices. */
export function Check({ label, hint, path: _path, ...input }: Labelled<"input">): ReactNode {
  const { name, value = "on", checked, defaultChecked } = input;
  const isRadio = input.type === "radio";
  const field = checked === undefined && name ? (isRadio ? name : `${name}=${value}`) : undefined;
  const state = useField(field, defaultChecked ? String(value) : "", { label, kind: "choice" });
  const bound: ComponentProps<"input"> | undefined = state && {
    checked: state.value === String(value),
    defaultChecked: undefined,
    onChange(event) {
      state.type(event.target.checked ? String(value) : "");
      input.onChange?.(event);
    },
  };
  return (
    <label className="check">
      <input type="checkbox" {...input} {...bound} />
      <span>
        <Text>{label}</Text>
        {(hint || state?.isTheirs) && (
          <span className="aside">
            {state?.isTheirs && THEIRS}
            {hint && <Text>{hint}</Text>}
          </span>
        )}
      </span>
    </label>
  );
}

interface ChoicesProps {
  legend: string;
  /** Where the choices go in the API's input. */
  path: Path;
  children: ReactNode;
}

/** Checks that belong together, and what a refusal says of them. */
export function Choices({ legend, path, children }: ChoicesProps): ReactNode {
  const id = useId();
  const error = useFault(legend, path);
  return (
    <fieldset tabIndex={-1} aria-describedby={id} data-invalid={error && ""}>
      <legend>{legend}</legend>
      {children}
      <p id={id} className="field-error" hidden={!error}>
        {error && <Text>{error}</Text>}
      </p>
    </fieldset>
  );
}
