export interface Slot<T> {
  read(): T | undefined;
  write(value: T): void;
  clear(): void;
}

/** One value in sessionStorage: it belongs to this tab, and survives a redirect to the sign-in page. */
export function slot<T>(name: string): Slot<T> {
  const key = `countersign.${name}`;
  return {
    read: () => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined,
    write: (value) => sessionStorage.setItem(key, JSON.stringify(value)),
    clear: () => sessionStorage.removeItem(key),
  };
}
