import { type Json, objectOf } from "#core";
import { pointedAt } from "./keywords.ts";
import { topLevelOf } from "./top-level.ts";

const MAX_REFERENCES = 16;
const known = new WeakMap<Json, Map<string, Json | undefined>>();

function typed(root: Json, schema: Json, references = 0): Json {
  if (schema.type !== undefined || typeof schema.$ref !== "string" || references >= MAX_REFERENCES) return schema;
  return typed(root, objectOf(pointedAt(root, schema.$ref)), references + 1);
}

/** The schema that gives an argument its type, also behind a reference or in a union at the top, if all agree on that. */
export function schemaOfArgument(root: Json, name: string): Json | undefined {
  if (!known.has(root)) {
    const agreed = [...topLevelOf(root).fields].map(([field, declared]) => {
      const schemas = declared.map((schema) => typed(root, schema));
      return [field, new Set(schemas.map(({ type }) => String(type))).size === 1 ? schemas[0] : undefined] as const;
    });
    known.set(root, new Map(agreed));
  }
  return known.get(root)?.get(name);
}
