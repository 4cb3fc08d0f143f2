import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import type { Entries } from "./drafts.ts";

interface UnsavedTextProps {
  entries: Entries;
  variant?: string | undefined;
  onDiscard(): void;
}

/** Typed text whose field is no longer there, to copy before it is discarded. */
export function UnsavedText({ entries, variant, onDiscard }: UnsavedTextProps): ReactNode {
  const texts = Object.entries(entries).filter(([, { kind, typed }]) => kind === "text" && typed !== "");
  if (texts.length === 0) return null;
  return (
    <Notice tone="warning" title="You typed this, and it is not saved">
      <p>
        {variant
          ? `It is for ${variant}, and comes back when you choose that again.`
          : "No field holds it now. What it belongs to may have been deleted or replaced."}
      </p>
      {texts.map(([name, { label, typed }]) => (
        <details key={name}>
          <summary>
            <Text>{label}</Text>
          </summary>
          <Copyable name={label}>{typed}</Copyable>
        </details>
      ))}
      <div className="actions">
        <Button onClick={onDiscard}>Discard it</Button>
      </div>
    </Notice>
  );
}
