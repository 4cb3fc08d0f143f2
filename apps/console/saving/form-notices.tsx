import { type ReactNode, useState } from "react";
import { isRefusal } from "../api/error.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import type { Draft } from "./drafts.ts";
import { faultInWords, placeOf } from "./faults.ts";
import type { FormState } from "./form-state.ts";
import { UnsavedText } from "./unsaved.tsx";

/** Marks a form that opened with what was typed earlier. */
export function Restored({ draft, onDiscard }: { draft: Draft; onDiscard(): void }): ReactNode {
  const [isRestored, setRestored] = useState(draft.isUnsaved);
  if (isRestored && !draft.isUnsaved) setRestored(false);
  if (!isRestored) return null;
  return (
    <Notice tone="info" title="This is what you typed earlier. It is not saved yet">
      <div className="actions">
        <Button onClick={onDiscard}>Discard it</Button>
      </div>
    </Notice>
  );
}

function Failed({ error, state: { faults, fields } }: { error: Error; state: FormState }): ReactNode {
  const paths = Object.values(fields).flat();
  const elsewhere = faults.filter((fault) => placeOf(fault, paths) === undefined);
  if (faults.length === 0 && isRefusal(error, "precondition_failed")) {
    return (
      <Notice tone="warning" title="Someone else saved first, so nothing of yours was saved" announce>
        <p>What you typed is still here, and each field that they changed is marked. Check those, then save again.</p>
      </Notice>
    );
  }
  if (faults.length === 0) return <Refused error={error} />;
  if (elsewhere.length > 0)
    return <Refused error={new Error(elsewhere.map((one) => faultInWords(one, "")).join(" "))} />;
  return (
    <Notice tone="bad" title="That did not work">
      <p>The reason is at the marked field.</p>
    </Notice>
  );
}

interface FormNoticesProps {
  state: FormState;
  error: Error | null;
  saved: string | undefined;
}

/** What became of the form's last try, and of no earlier one. */
export function FormNotices({ state, error, saved }: FormNoticesProps): ReactNode {
  const { draft, entries, fields, etag, isSending } = state;
  const removed = Object.entries(entries).filter(([name, entry]) => !(name in fields) && entry.etag !== etag);
  const discardRemoved = (): void => draft.change(Object.fromEntries(removed.map(([name]) => [name, undefined])));
  return (
    <>
      {!isSending && draft.isUnsaved && (
        <UnsavedText entries={Object.fromEntries(removed)} onDiscard={discardRemoved} />
      )}
      {error && <Failed error={error} state={state} />}
      {saved && !draft.isUnsaved && <Notice tone="good" title={saved} announce />}
    </>
  );
}
