import { type Json, toStorable } from "#core";

const MAX_IDS = 1_000;

const isIdValue = (value: unknown): boolean =>
  typeof value === "number" || (typeof value === "string" && value.length <= 100);

function collect(value: unknown, ids: Set<string>): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    if (ids.size >= MAX_IDS) return;
    if (/^(sys_)?id$/i.test(key) && isIdValue(item)) ids.add(String(item));
    else collect(item, ids);
  }
}

/** The ids of the records in a trigger or an answer. */
export function recordIdsIn(value: unknown): string[] {
  const ids = new Set<string>();
  collect(value, ids);
  return toStorable([...ids]);
}

/** The records that a write names in its input. */
export const idsNamedBy = (input: Json): string[] =>
  Object.entries(input).flatMap(([key, value]) => (/(^|_)id$|Id$/.test(key) && isIdValue(value) ? String(value) : []));
