import { useMatch } from "@tanstack/react-router";
import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { useSession } from "../session/member.ts";
import { slot, slotsUnder } from "../session/storage.ts";

/** One field that differs from what is stored. */
export interface Entry {
  label: string;
  /** Of a secret or a file, nothing is kept but that there was one. */
  kind: "text" | "choice" | "secret";
  typed: string;
  /** The stored value that typing began from, and the ETag that it came with. */
  was: string;
  etag: string | undefined;
}

export type Entries = Record<string, Entry>;

interface Contents {
  entries: Entries;
  /** The server has it, so it is shown and no longer guarded. */
  isSent?: boolean;
}

const BEFORE_VARIANT = "\0";
const NOTHING: Contents = { entries: {} };
const inMemory = new Map<string, Contents>();
const onScreen = new Set<string>();
const listeners = new Set<() => void>();
let changes = 0;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function notify(): void {
  changes += 1;
  for (const listener of listeners) listener();
}

/** What was typed into one form. It is kept in the tab's sessionStorage, through a reload or a new sign-in. */
export class Draft {
  constructor(readonly key: string) {}

  /** Which of its page's alternatives the form is for, if the page has several. */
  get variant(): string | undefined {
    return this.key.split(BEFORE_VARIANT)[1];
  }

  get #contents(): Contents {
    if (!inMemory.has(this.key)) inMemory.set(this.key, slot<Contents>(this.key).read() ?? NOTHING);
    return inMemory.get(this.key) as Contents;
  }

  get entries(): Entries {
    return this.#contents.entries;
  }

  get isUnsaved(): boolean {
    return !this.#contents.isSent && Object.keys(this.entries).length > 0;
  }

  /** Sets entries, and drops those that are given as undefined. */
  change(changed: Partial<Entries>): void {
    const entries = Object.entries({ ...this.entries, ...changed }).filter(([, entry]) => entry);
    this.#store({ entries: Object.fromEntries(entries) as Entries });
  }

  markSent(): void {
    this.#store(onScreen.has(this.key) ? { entries: this.entries, isSent: true } : NOTHING);
  }

  discard(): void {
    this.#store(NOTHING);
  }

  #store(contents: Contents): void {
    inMemory.set(this.key, contents);
    notify();
    const kept = slot<Contents>(this.key);
    kept.clear();
    try {
      if (this.isUnsaved) kept.write(contents);
    } catch {
      // The browser's storage is full. The text stays in memory, and the browser asks before a reload.
    }
  }
}

function usePrefix(): string {
  useSyncExternalStore(subscribe, () => changes);
  return `typed.${useSession().me.id}.${useMatch({ strict: false }).pathname} `;
}

/** The draft of this member's form of that name, on this page. */
export function useDraft(name: string, variant?: string): Draft {
  const key = usePrefix() + name + (variant ? BEFORE_VARIANT + variant : "");
  return useMemo(() => new Draft(key), [key]);
}

/** For the form that shows the draft. */
export function useShowing(draft: Draft): void {
  useEffect(() => {
    onScreen.add(draft.key);
    notify();
    return () => {
      onScreen.delete(draft.key);
      if (draft.isUnsaved) notify();
      else draft.discard();
    };
  }, [draft]);
}

/** Whether a dialog or an editor is open. It starts open if something was left unsaved in its form. */
export function useIsOpen(formName: string): [boolean, (open: boolean) => void] {
  return useState(useDraft(formName).isUnsaved);
}

export const unsavedOnScreen = (): Draft[] =>
  [...onScreen].map((key) => new Draft(key)).filter(({ isUnsaved }) => isUnsaved);

/** This page's drafts that no form shows, as when what they belong to has been deleted. */
export function useStrandedDrafts(): Draft[] {
  return slotsUnder(usePrefix())
    .filter((key) => !onScreen.has(key))
    .map((key) => new Draft(key));
}
