import { type ReactNode, useState } from "react";
import { Button } from "../ui/button.tsx";
import type { Draft } from "./drafts.ts";

interface CancelProps {
  draft: Draft;
  /** What has been sent cannot be called back. */
  isSending: boolean;
  onCancel(): void;
}

/** It asks before it throws typed text away. */
export function Cancel({ draft, isSending, onCancel }: CancelProps): ReactNode {
  const [askedAbout, setAskedAbout] = useState<Draft["entries"]>();
  const hasText = draft.isUnsaved && Object.values(draft.entries).some(({ kind }) => kind !== "choice");
  const isAsking = askedAbout === draft.entries && !isSending;
  function discard(): void {
    draft.discard();
    onCancel();
  }
  return (
    <>
      <Button
        data-cancel
        busy={isSending}
        onClick={hasText ? () => setAskedAbout(isAsking ? undefined : draft.entries) : discard}
      >
        {isAsking ? "Keep editing" : "Cancel"}
      </Button>
      {isAsking && (
        <Button kind="danger" autoFocus onClick={discard}>
          Discard what I typed
        </Button>
      )}
    </>
  );
}
