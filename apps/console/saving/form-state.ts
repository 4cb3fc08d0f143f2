import { type Context, createContext, use, useEffect, useState } from "react";
import type { FieldFault } from "#core";
import type { Draft, Entries } from "./drafts.ts";

/** What a form tells its fields. */
export interface FormState {
  draft: Draft;
  entries: Entries;
  /** Of the stored values that the fields were given, if others can change them too. */
  etag: string | undefined;
  isSending: boolean;
  faults: FieldFault[];
  /** The fields that are shown, each with the paths of the input that it fills. */
  fields: Record<string, string[]>;
  /** Returns the function that takes the field off that list. */
  register(field: string, paths: string[]): () => void;
  element: HTMLFormElement | null;
}

export const FormContext: Context<FormState | undefined> = createContext<FormState | undefined>(undefined);

/** What a field of the surrounding form holds now, for showing other fields or not. */
export function useTyped<Value extends string = string>(name: string, stored: NoInfer<Value>): Value {
  return (use(FormContext)?.entries[name]?.typed as Value | undefined) ?? stored;
}

/** What the surrounding form would send now. */
export function useFormData(): FormData | undefined {
  const { element, entries, fields, etag } = use(FormContext) ?? {};
  const [data, setData] = useState<FormData>();
  // biome-ignore lint/correctness/useExhaustiveDependencies: the other three are what changes the form's values.
  useEffect(() => setData(element ? new FormData(element) : undefined), [element, entries, fields, etag]);
  return data;
}
