import { isRecord, type Json } from "#core";

/** The keywords of JSON Schema that hold one schema, a list of them, or a map of them. */
export const HOLDS_ONE = [
  ...["items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties"],
  ...["propertyNames", "not", "if", "then", "else", "contentSchema"],
];
export const COMBINATORS = ["allOf", "anyOf", "oneOf"];
export const HOLDS_LIST = [...COMBINATORS, "prefixItems"];
export const DEFINITIONS = ["$defs", "definitions"];
export const HOLDS_MAP = ["properties", "patternProperties", "dependentSchemas", "dependencies", ...DEFINITIONS];

/** Those whose schemas apply to the value itself, and not to a part of it. */
export const IN_PLACE = [...COMBINATORS, "not", "if", "then", "else", "dependentSchemas", "dependencies"];

export const without = (schema: Json, keywords: string[]): Json =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));

/** A copy of a schema with each schema directly inside it changed. `true` and `false` stay as they are. */
export function mapSubschemas(schema: Json, change: (inner: Json, keyword: string) => Json): Json {
  const changed = (keyword: string, value: unknown): unknown => {
    const one = (inner: unknown): unknown => (isRecord(inner) ? change(inner, keyword) : inner);
    if (HOLDS_MAP.includes(keyword) && isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, one(inner)]));
    if (!HOLDS_ONE.includes(keyword) && !HOLDS_LIST.includes(keyword)) return value;
    return Array.isArray(value) ? value.map(one) : one(value);
  };
  return Object.fromEntries(Object.entries(schema).map(([keyword, value]) => [keyword, changed(keyword, value)]));
}

/** The schemas directly inside a schema, each with the keyword that holds it. */
export function subschemasOf(schema: Json): [inner: Json, keyword: string][] {
  const found: [Json, string][] = [];
  mapSubschemas(schema, (inner, keyword) => {
    found.push([inner, keyword]);
    return inner;
  });
  return found;
}

/** What a reference such as `#/$defs/a` points at, if anything (RFC 6901). */
export function pointedAt(root: Json, ref: string): unknown {
  if (!/^#(\/|$)/.test(ref)) return undefined;
  let found: unknown = root;
  for (const step of ref.split("/").slice(1)) {
    const key = decoded(step).replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof found !== "object" || found === null || !Object.hasOwn(found, key)) return undefined;
    found = (found as Json)[key];
  }
  return found;
}

function decoded(step: string): string {
  try {
    return decodeURIComponent(step);
  } catch {
    return step;
  }
}
