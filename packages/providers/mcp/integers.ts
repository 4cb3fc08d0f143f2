import type { ObjectSchema } from "#catalog";
import { isRecord, type Json, listOf } from "#core";
import { inTurns } from "#threads";
import { DIGITS, isWide, mapDigits, mapDigitsInSteps, standsForInteger } from "../big-integers.ts";
import { mapValues } from "../openapi/json.ts";

// A tool's accepted definition stays as its server wrote it. The schemas here are derived from it for hosts.

const BY_NAME = ["properties", "patternProperties", "$defs", "definitions"];
const NESTED = ["items", "prefixItems", "additionalItems", "additionalProperties", "allOf", "anyOf", "oneOf"];

const hasType = (schema: unknown, type: string): boolean => isRecord(schema) && [schema.type].flat().includes(type);
const isLong = (bound: unknown): boolean => Math.abs(Number(bound)) > Number.MAX_SAFE_INTEGER;

/** A `number` is taken for a double unless it is named as an id. */
function mayBeLong(schema: Json, name: string): boolean {
  if (hasType(schema, "string") || ["enum", "const", "$ref"].some((keyword) => keyword in schema)) return false;
  const numeric = hasType(schema, "integer") || (hasType(schema, "number") && isWide(schema, name));
  return numeric && isLong(schema.maximum ?? schema.exclusiveMaximum ?? Infinity);
}

/** Widens a schema, so that each long integer which `picks` selects may also be a string of digits. */
function widened(root: ObjectSchema, digits: string, picks = (_schema: Json, _name: string) => true): ObjectSchema {
  const walk = (schema: unknown, name: string): unknown => {
    if (Array.isArray(schema)) return schema.map((part) => walk(part, name));
    if (!isRecord(schema)) return schema;
    const walked = mapValues(schema, (value, keyword) => {
      if (BY_NAME.includes(keyword) && isRecord(value)) return mapValues(value, walk);
      // Left unchanged: the digits would match two choices, and `oneOf` requires exactly one.
      if (keyword === "oneOf" && listOf(value).some((part) => hasType(part, "string"))) return value;
      return NESTED.includes(keyword) ? walk(value, name) : value;
    });
    if (!mayBeLong(schema, name) || !picks(schema, name)) return walked;
    const sign = Number(schema.minimum ?? schema.exclusiveMinimum ?? -Infinity) < -Number.MAX_SAFE_INTEGER ? "-?" : "";
    return { ...walked, type: [schema.type, "string"].flat(), pattern: `^${sign}${digits}` };
  };
  return walk(root, "") as ObjectSchema;
}

/** What an input is checked against: any integer that can be long may come as digits. */
export const acceptedInput = (schema: ObjectSchema): ObjectSchema => widened(schema, DIGITS);

/** Turns digit strings that fit a number into numbers, so that policy sees each such value in one form. */
export function withShortIntegers(accepted: ObjectSchema, input: Json): Json {
  return mapDigits(accepted, input, (digits, schemas) =>
    standsForInteger(schemas) && Number.isSafeInteger(Number(digits)) ? Number(digits) : digits,
  ) as Json;
}

/** The input schema for hosts. Only ids and 64-bit integers are widened, so a count keeps its plain type. */
export const listedInput = (schema: ObjectSchema): ObjectSchema =>
  widened(schema, DIGITS, (part, name) => hasType(part, "integer") && (isWide(part, name) || isLong(part.maximum)));

export const listedOutput = (schema: ObjectSchema): ObjectSchema => widened(schema, "[1-9][0-9]{15,}$");

/** Hosts refuse a result that does not fit its schema, so digits become a number where it allows no string. */
export async function fitted(tenantId: string, listed: ObjectSchema | undefined, result: Json): Promise<Json> {
  if (!listed || !isRecord(result.structuredContent)) return result;
  const steps = mapDigitsInSteps(listed, result.structuredContent, (digits, schemas) => {
    const some = (type: string): boolean => schemas.some((schema) => hasType(schema, type));
    return (some("number") || some("integer")) && !some("string") ? Number(digits) : digits;
  });
  return { ...result, structuredContent: await inTurns(tenantId, steps) };
}
