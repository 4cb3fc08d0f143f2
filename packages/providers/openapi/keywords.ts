import { type Json, listOf } from "#core";

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];

const isText = (value: unknown): boolean => typeof value === "string" && value !== "";
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isExact = (value: unknown): boolean => typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER;
const isBound = (value: unknown): boolean => typeof value === "number" && isExact(value);
const isTrue = (value: unknown): boolean => value === true;

/** The keywords that hold no schema, each with the test of a usable value. */
const PLAIN: Record<string, (value: unknown) => boolean> = {
  description: isText,
  format: isText,
  contentEncoding: isText,
  deprecated: isTrue,
  default: isExact,
  const: isExact,
  pattern: isText,
  minLength: isCount,
  maxLength: isCount,
  minimum: isBound,
  maximum: isBound,
  exclusiveMinimum: isBound,
  exclusiveMaximum: isBound,
  // Only whole multiples are kept: in binary floating point, 0.07 is no multiple of 0.01.
  multipleOf: (value) => isCount(value) && value !== 0,
  minItems: isCount,
  maxItems: isCount,
  uniqueItems: isTrue,
  minProperties: isCount,
  maxProperties: isCount,
};

export function typesOf({ type }: Json): string[] {
  const types = [type].flat().map((each) => (each === "file" ? "string" : each));
  return TYPES.filter((known) => types.includes(known));
}

/** Converts a schema's own keywords, without its subschemas, from any OpenAPI version to JSON Schema 2020-12. */
export function plainKeywords(schema: Json): Json {
  const types = typesOf(schema);
  const kept: Json = types.length > 0 ? { type: types.length === 1 ? types[0] : types } : {};
  for (const [keyword, isUsable] of Object.entries(PLAIN)) {
    if (schema[keyword] !== undefined && isUsable(schema[keyword])) kept[keyword] = schema[keyword];
  }
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (schema[flag] !== true || !(bound in kept)) continue;
    kept[flag] = kept[bound];
    delete kept[bound];
  }
  // Unquoted in YAML, a string's choices may have been read as numbers or booleans.
  const asTyped = (value: unknown): unknown => (kept.type === "string" && value !== null ? String(value) : value);
  const choices = [...new Set(listOf(schema.enum).map(asTyped))];
  if (choices.length > 0 && choices.every(isExact)) kept.enum = choices;
  const example = schema.example ?? listOf(schema.examples)[0];
  if (example !== undefined && typeof example !== "object" && isExact(example)) kept.examples = [example];
  return kept;
}
