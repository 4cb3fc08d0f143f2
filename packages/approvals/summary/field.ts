import { isRecord, type Json, listOf, objectOf } from "#core";

/** A place in an input, with what its schema says of it. */
export interface Field {
  /** The keys that lead to it. A list's positions are left out. */
  path: string[];
  value: unknown;
  /** The object that has it. */
  holder: Json;
  /** Every schema that may apply, with references followed and unions opened. */
  schemas: Json[];
  root: Json;
}

const MOST_SCHEMAS = 100;

/** `payeeName` and `payee_name` both give "payee name". */
export const wordsOf = (name: string): string =>
  name
    .replace(/(?<=[a-z0-9])(?=[A-Z])/g, " ")
    .replace(/[^a-z0-9]+/gi, " ")
    .trim()
    .toLowerCase();

const own = (holder: unknown, key: string): unknown =>
  isRecord(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;

function opened(root: Json, given: unknown[]): Json[] {
  const found = new Set(given.filter(isRecord));
  for (const { $ref, allOf, anyOf, oneOf, then, else: otherwise } of found) {
    if (found.size > MOST_SCHEMAS) break;
    const steps = typeof $ref === "string" && $ref.startsWith("#") ? $ref.split("/").slice(1) : undefined;
    const target = steps?.reduce<unknown>(
      (at, step) => own(at, step.replaceAll("~1", "/").replaceAll("~0", "~")),
      root,
    );
    for (const inner of [target, then, otherwise, ...[allOf, anyOf, oneOf].flatMap(listOf)])
      if (isRecord(inner)) found.add(inner);
  }
  return [...found];
}

export const wholeInput = (root: Json, value: unknown): Field => ({
  path: [],
  value,
  holder: {},
  schemas: opened(root, [root]),
  root,
});

export function propertyOf({ path, value, schemas, root }: Field, key: string): Field {
  const declared = schemas.map((schema) => own(schema.properties, key) ?? schema.additionalProperties);
  // What is within a secret is secret too.
  const marks = schemas.filter(({ writeOnly }) => writeOnly === true).map(() => ({ writeOnly: true }));
  return {
    path: [...path, key],
    value: own(value, key),
    holder: objectOf(value),
    schemas: opened(root, [...declared, ...marks.slice(0, 1)]),
    root,
  };
}

export function itemOf(list: Field, at: number): Field {
  const declared = list.schemas.flatMap(({ items, prefixItems }) => [items, prefixItems].flat());
  return { ...list, value: listOf(list.value)[at], schemas: opened(list.root, declared) };
}

export const declaredNames = ({ schemas }: Field): string[] => [
  ...new Set(schemas.flatMap(({ properties }) => Object.keys(objectOf(properties)))),
];

export const requiredNames = ({ schemas }: Field): unknown[] => schemas.flatMap(({ required }) => listOf(required));
