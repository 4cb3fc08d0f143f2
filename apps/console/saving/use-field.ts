import { use, useEffect, useState } from "react";
import type { Entry } from "./drafts.ts";
import { faultInWords, placeOf } from "./faults.ts";
import { FormContext } from "./form-state.ts";

export type Path = string | string[];

/** Lists a field with its form, and gives what the last refusal said of it. */
export function useFault(field: string | undefined, path: Path | undefined = field, text?: string): string | undefined {
  const { register, faults = [], fields = {} } = use(FormContext) ?? {};
  const paths = JSON.stringify([path ?? []].flat());
  useEffect(() => (field === undefined ? undefined : register?.(field, JSON.parse(paths))), [register, field, paths]);
  const said = faults.flatMap((fault) => {
    const at = placeOf(fault, Object.values(fields).flat());
    return at !== undefined && [path].flat().includes(at) ? [faultInWords(fault, at, text)] : [];
  });
  return said.join(" ") || undefined;
}

export interface FieldState {
  /** What was typed, or else what is stored. */
  value: string;
  type(value: string): void;
  isSending: boolean;
  isTyped: boolean;
  /** Someone else has changed it since the form opened, and the form shows their value. */
  isTheirs: boolean;
  /** Someone else has changed it too. `settle` goes on from their version, with the value that it is given. */
  clash: { was: string; mine: string; theirs: string; settle(value: string): void } | undefined;
}

/** Lays what was typed over what is stored. Outside a form, or with no name, it gives nothing. */
export function useField(
  name: string | undefined,
  stored: string,
  about: Pick<Entry, "label" | "kind">,
): FieldState | undefined {
  const form = use(FormContext);
  const [first] = useState({ etag: form?.etag, stored });
  const entry = name === undefined ? undefined : form?.entries[name];
  // A save can go through although its answer never arrives.
  const isStoredNow = entry?.typed === stored && form?.draft.isUnsaved && !form.isSending;
  useEffect(() => {
    if (isStoredNow && name) form.draft.change({ [name]: undefined });
  });
  if (!form || name === undefined) return undefined;

  const { draft, etag, isSending } = form;
  const write = (typed: string, from: Pick<Entry, "was" | "etag">): void =>
    draft.change({ [name]: typed === stored ? undefined : { ...about, typed, was: from.was, etag: from.etag } });
  const movedFrom = (earlier: string | undefined, was: string): boolean =>
    !isSending && earlier !== etag && was !== stored;
  const settle = (typed: string): void => write(typed, { was: stored, etag });
  return {
    value: entry?.typed ?? stored,
    type(typed) {
      if (!isSending) write(typed, entry ?? { was: stored, etag });
    },
    isSending,
    isTyped: entry !== undefined,
    isTheirs: !entry && movedFrom(first.etag, first.stored),
    clash:
      entry && draft.isUnsaved && entry.typed !== stored && movedFrom(entry.etag, entry.was)
        ? { was: entry.was, mine: entry.typed, theirs: stored, settle }
        : undefined,
  };
}
