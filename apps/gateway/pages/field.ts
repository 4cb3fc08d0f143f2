import { type FieldFault, MIN_PASSWORD_CHARS, type Refusal } from "#core";
import { type Html, html } from "./html.ts";

interface FieldWords {
  name: string;
  label: string;
  hint: string;
}

/** What a refusal says is wrong with the form's fields. Any other refusal has nothing. */
export const faultsOf = ({ details }: Refusal): FieldFault[] => (details.faults as FieldFault[] | undefined) ?? [];

/** A labelled input, with its error below it. */
export function field({ name, label, hint }: FieldWords, attributes: Html, faults: FieldFault[]): Html {
  const fault = faults.find((candidate) => candidate.field === name);
  return html`<label>${label} <small>(${hint})</small>
    <input name="${name}" ${attributes}${fault && html` aria-invalid="true" aria-describedby="${name}-error"`}></label>
    ${fault && html`<p role="alert" id="${name}-error">${label}: ${fault.message}.</p>`}`;
}

export function newPasswordField(label: string, faults: FieldFault[], focus?: "autofocus"): Html {
  return field(
    { name: "password", label, hint: `${MIN_PASSWORD_CHARS} characters or more` },
    html`type="password" autocomplete="new-password" required minlength="${MIN_PASSWORD_CHARS}" ${focus}`,
    faults,
  );
}
