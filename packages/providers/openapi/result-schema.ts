import type { ObjectSchema } from "#catalog";
import { type Json, MAX_RESULT_SCHEMA_BYTES, objectOf } from "#core";
import { isJsonType, mapValues } from "./json.ts";
import { typesOf } from "./keywords.ts";
import { resolve, resolveOrEmpty, Unusable } from "./refs.ts";
import { shapeOf } from "./shape.ts";

const DEEPEST = 4;

/** A schema reduced to names and types, down to a given depth. */
function outline(document: Json, given: unknown, depth: number): Json {
  const schema = resolve(document, given);
  const shape = shapeOf(document, given);
  const types = shape.isObject ? ["object"] : typesOf(schema);
  if (types.length > 0 && schema.nullable === true) types.push("null");
  const type = types.length > 1 ? types : types[0];
  if (depth === 0) return { type };
  if (schema.items) return { type, items: outline(document, schema.items, depth - 1) };
  if (shape.properties.size === 0) return { type };
  const fields = Object.fromEntries(shape.properties);
  return { type, properties: mapValues(fields, (field) => outline(document, field, depth - 1)) };
}

/** The deepest outline that fits the size limit. It always reaches the result's fields, or those of a list's items. */
function bodySchema(document: Json, schema: unknown): Json {
  let best: Json = {};
  try {
    const least = resolve(document, schema).items ? 2 : 1;
    for (let depth = least; depth <= DEEPEST; depth++) {
      const deeper = outline(document, schema, depth);
      if (depth > least && JSON.stringify(deeper).length > MAX_RESULT_SCHEMA_BYTES) break;
      best = deeper;
    }
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
  }
  return best;
}

/** An operation's Accept header, and the schema of its `{status, body}`. No answer is validated against it. */
export function resultOf(document: Json, operation: Json): { accept?: string; outputSchema: ObjectSchema } {
  const offered = Object.entries(objectOf(operation.responses))
    .filter(([status]) => /^(2..|default)$/i.test(status))
    .flatMap(([, response]) => Object.entries(objectOf(resolveOrEmpty(document, response).content)));
  const [type, media] = offered.find(([each]) => isJsonType(each)) ?? offered[0] ?? [];
  const properties = {
    status: { type: "integer" },
    body: bodySchema(document, objectOf(media).schema),
    next: { type: "object", description: "The input for the next page." },
    incomplete: { type: "boolean", description: "There is more, but no input asks for it." },
  };
  return {
    accept: type && /^[ -~]+$/.test(type) && !type.includes("*") ? `${type}, */*;q=0.1` : undefined,
    outputSchema: { type: "object", properties, required: ["status", "body"] },
  };
}
