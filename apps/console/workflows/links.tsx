import type { ReactNode } from "react";
import type { LibraryDocument } from "../api/shapes.ts";
import { Check, Choices, Lines } from "../ui/field.tsx";
import { linesIn, listIn } from "../ui/form.tsx";

/** Links that were there before keep their order. */
export function linksIn(form: FormData, before: string[]): string[] {
  const chosen = [...listIn(form, "linked"), ...linesIn(form, "otherLinks")];
  return [...new Set([...before.filter((uri) => chosen.includes(uri)), ...chosen])];
}

/** The library's documents are ticked, and any other resource is named by its URI. */
export function LinkFields({ stored, library }: { stored: string[]; library: LibraryDocument[] }): ReactNode {
  return (
    <Choices legend="Linked resources" path="resources">
      {library.map(({ uri, title }) => (
        <Check key={uri} label={title} hint={uri} name="linked" value={uri} defaultChecked={stored.includes(uri)} />
      ))}
      <Lines
        label="Other resources"
        hint="One URI on each line, such as compliance://documents/risk-register."
        name="otherLinks"
        rows={2}
        defaultValue={stored.filter((uri) => !library.some((document) => document.uri === uri)).join("\n")}
      />
    </Choices>
  );
}
