import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import { Input } from "../ui/field.tsx";
import { spellOut } from "../ui/text.tsx";

const PREFIX = "versions.";

export function pinsIn(form: FormData): Record<string, number> | undefined {
  const chosen = [...form].filter(([name, value]) => name.startsWith(PREFIX) && value !== "");
  if (chosen.length === 0) return undefined;
  return Object.fromEntries(chosen.map(([name, value]) => [name.slice(PREFIX.length), Number(value)]));
}

/** A field for each document that has an earlier version to pin. */
export function PinFields({ pins = {} }: { pins: Record<string, number> | undefined }): ReactNode {
  const documents = useAll("GET /documents").data?.filter(({ current }) => current && current.version > 1) ?? [];
  if (documents.length === 0) return null;
  return (
    <details open={Object.keys(pins).length > 0}>
      <summary>Use earlier versions</summary>
      <p className="aside">Leave a field empty for the newest version. The pack prints a warning for each other one.</p>
      <div className="fields">
        {documents.map(({ slug, title, current }) => (
          <Input
            key={slug}
            label={spellOut(title)}
            hint={`The newest is ${current?.version}.`}
            name={PREFIX + slug}
            type="number"
            min={1}
            max={current?.version}
            defaultValue={pins[slug]}
          />
        ))}
      </div>
    </details>
  );
}
