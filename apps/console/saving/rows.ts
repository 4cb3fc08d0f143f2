import { use } from "react";
import { FormContext, type FormState } from "./form-state.ts";

export interface Rows {
  /** A row's fields are named `KEY.something`. A stored row's key is what it was given as. */
  keys: string[];
  add(): void;
  remove(key: string): void;
  move(key: string, to: number): void;
}

/** A list in a form. Rows that someone else adds or removes meanwhile are added or removed here too. */
export function useRows(name: string, stored: string[]): Rows {
  const { draft, entries, etag, isSending } = use(FormContext) as FormState;
  const entry = entries[name];
  const [mine, was]: string[][] = entry ? [JSON.parse(entry.typed), JSON.parse(entry.was)] : [stored, stored];
  const keys = [
    ...(mine ?? []).filter((key) => stored.includes(key) || !was?.includes(key)),
    ...stored.filter((key) => !was?.includes(key) && !mine?.includes(key)),
  ];
  const without = (key: string): string[] => keys.filter((other) => other !== key);

  function set(next: string[]): void {
    if (isSending) return;
    const removed = keys.filter((key) => !next.includes(key));
    const theirFields = Object.keys(entries).filter((field) => removed.some((key) => field.startsWith(`${key}.`)));
    const [typed, was] = [JSON.stringify(next), JSON.stringify(stored)];
    draft.change({
      ...Object.fromEntries(theirFields.map((field) => [field, undefined])),
      [name]: typed === was ? undefined : { label: name, kind: "choice", typed, was, etag },
    });
  }

  return {
    keys,
    add: () => set([...keys, crypto.randomUUID()]),
    remove: (key) => set(without(key)),
    move: (key, to) => set(without(key).toSpliced(to, 0, key)),
  };
}
