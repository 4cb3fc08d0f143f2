export interface Slot<T> {
  read(): T | undefined;
  write(value: T): void;
  clear(): void;
}

const PREFIX = "countersign.";

/** The names of the slots that hold something, and begin like this. */
export const slotsUnder = (start: string): string[] =>
  Object.keys(sessionStorage).flatMap((key) => (key.startsWith(PREFIX + start) ? [key.slice(PREFIX.length)] : []));

/** One value in sessionStorage: it belongs to this tab, and survives a redirect to the sign-in page. */
export function slot<T>(name: string): Slot<T> {
  const key = PREFIX + name;
  return {
    read: () => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined,
    write: (value) => sessionStorage.setItem(key, JSON.stringify(value)),
    clear: () => sessionStorage.removeItem(key),
  };
}
