/** Copies a JSON value, applying `change` to every string and key, and `changeNumber` to every number. */
export function mapStrings<T>(
  value: T,
  change: (text: string) => string,
  changeNumber?: (number: number) => unknown,
): T {
  const inner = (item: unknown): unknown => mapStrings(item, change, changeNumber);
  if (typeof value === "string") return change(value) as T;
  if (typeof value === "number" && changeNumber) return changeNumber(value) as T;
  if (Array.isArray(value)) return value.map(inner) as T;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), inner(item)])) as T;
}

/** Copies a third party's JSON, with U+FFFD in place of characters that Postgres or RFC 8785 refuse. */
export function toStorable<T>(value: T): T {
  return mapStrings(value, (text) => text.replaceAll("\0", "\uFFFD").toWellFormed());
}
