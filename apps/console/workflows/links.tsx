import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import { Check, Lines } from "../ui/field.tsx";

/** The library's documents are ticked, and any other resource is named by its URI. */
export function LinkFields({ uris, onChange }: { uris: string[]; onChange(uris: string[]): void }): ReactNode {
  const library = useAll("GET /library").data ?? [];
  const ticked = uris.filter((uri) => library.some((document) => document.uri === uri));
  return (
    <fieldset>
      <legend>Linked resources</legend>
      {library.map(({ uri, title }) => (
        <Check
          key={uri}
          label={title}
          hint={uri}
          checked={uris.includes(uri)}
          onChange={({ target }) => onChange(target.checked ? [...uris, uri] : uris.filter((one) => one !== uri))}
        />
      ))}
      <Lines
        label="Other resources"
        hint="One URI on each line, such as compliance://documents/risk-register."
        rows={2}
        value={uris.filter((uri) => !ticked.includes(uri)).join("\n")}
        onChange={({ target }) => onChange([...ticked, ...target.value.split("\n")])}
      />
    </fieldset>
  );
}
