import { isRecord, oneLine, Refusal } from "#core";

// JSON can carry any value. A path, a query, a header and a form cannot, and what they would lose is refused here.

export function refuse(argument: string, problem: string): never {
  const field = oneLine(argument).slice(0, 100);
  throw new Refusal("invalid_input", `Invalid input. ${field}: ${problem}.`, { field });
}

/**
 * Refuses a null, and an empty list or object, in the value or up to `levels` below it. Deeper values are written as
 * JSON. `place` ends the sentence "which cannot be sent in".
 */
export function refuseUnwritable(argument: string, value: unknown, place: string, levels: number): void {
  const cannot = (what: string): never =>
    refuse(argument, `is ${what}, which cannot be sent in ${place}. Give a value, or leave it out`);
  if (value === null) cannot("null");
  if (typeof value !== "object" || levels === 0) return;
  const children = Object.entries(value as object);
  if (children.length === 0) cannot(Array.isArray(value) ? "an empty list" : "an empty object");
  for (const [key, child] of children) refuseUnwritable(`${argument}.${key}`, child, place, levels - 1);
}

/** Refuses an item of a list, or a key or value of an object, that the service would read as two. */
export function refuseSplit(
  argument: string,
  value: unknown,
  delimiter: string,
  text: (item: unknown) => string,
): void {
  const items = Array.isArray(value) ? value : isRecord(value) ? Object.entries(value).flat() : [];
  if (items.some((item) => text(item).includes(delimiter)))
    refuse(argument, `has an item that holds ${JSON.stringify(delimiter)}, which separates its items when it is sent`);
}
