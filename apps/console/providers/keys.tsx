import { Fragment, type ReactNode } from "react";
import type { Credential } from "#api";
import { MAX_CREDENTIAL_KEYS } from "#core";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";

type Key = Extract<Credential, { type: "keys" }>["keys"][number];

const ROWS = Array.from({ length: MAX_CREDENTIAL_KEYS }, (_, at) => at);

export const keyNames = (keys: Key[]): string => keys.map((key) => `${key.name} (${key.in})`).join(", ");

export function keysIn(form: FormData): (Key & { value: string | undefined })[] {
  return ROWS.map((at) => ({
    in: textIn(form, `credential.keys.${at}.in`) as Key["in"],
    name: textIn(form, `credential.keys.${at}.name`),
    value: textIn(form, `credential.keys.${at}.value`) || undefined,
  })).filter(({ name, value }) => name || value);
}

export function KeyFields({ held }: { held: Key[] }): ReactNode {
  return ROWS.map((at) => (
    <Fragment key={at}>
      <Input
        label={`Name of key ${at + 1}`}
        name={`credential.keys.${at}.name`}
        required={at === 0}
        defaultValue={held[at]?.name ?? ""}
      />
      <Select
        label={`Place of key ${at + 1}`}
        name={`credential.keys.${at}.in`}
        defaultValue={held[at]?.in ?? "header"}
      >
        <option value="header">A header</option>
        <option value="query">The query</option>
      </Select>
      <Input
        label={`Value of key ${at + 1}`}
        hint={held[at] && "With every value left empty, the stored ones stay, as long as nothing else here changes."}
        name={`credential.keys.${at}.value`}
        type="password"
        autoComplete="new-password"
        defaultValue=""
      />
    </Fragment>
  ));
}
