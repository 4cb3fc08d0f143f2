import { parse } from "lossless-json";
import { isRecord, type Json, listOf, objectOf } from "#core";
import { own } from "./openapi/json.ts";
import { target, Unusable } from "./openapi/refs.ts";

// A JavaScript number holds 15 digits safely. A longer integer travels between a host and the gateway as a string.

// Matches text that may hold a large number. Only such text gets the lossless parser, which is slow.
const LARGE_NUMBER = /(^|[\s:,[])-?(\d{16}|[\d.]+[eE]\+?\d+([\s,\]}]|$))/;

/** Parses JSON. A number above 2^53 stays the text that it was, if `keeps` says so. */
export function parseKeepingDigits(text: string, keeps: (literal: string) => boolean = () => true): unknown {
  if (!LARGE_NUMBER.test(text)) return JSON.parse(text);
  const parseNumber = (literal: string): number | string =>
    Math.abs(Number(literal)) > Number.MAX_SAFE_INTEGER && keeps(literal) ? literal : Number(literal);
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

// Matches only integers too long for a number, so that a policy never sees an ordinary value as a string.
export const DIGITS = "[1-9][0-9]{15,19}$";

/** Whether a field is a 64-bit integer, or an id of no stated width. */
export const isWide = (schema: Json, name: string): boolean =>
  schema.format ? /^u?int64$/.test(String(schema.format)) : /(^|[_-])ids?$|[a-z]I[dD]s?$/.test(name);

/** Lets a wide integer be given as a string of digits. */
export function allowDigits(schema: Json, name: string): Json {
  const bounded = ["maximum", "exclusiveMaximum", "enum", "const"].some((keyword) => keyword in schema);
  const types = [schema.type].flat();
  if (!isWide(schema, name) || bounded || !types.includes("integer") || types.includes("string")) return schema;
  const sign = "minimum" in schema || "exclusiveMinimum" in schema ? "" : "-?";
  return { ...schema, type: [...types, "string"], pattern: `^${sign}${DIGITS}` };
}

const takesDigits = ({ pattern }: Json): boolean => String(pattern).endsWith(DIGITS);

function referred(root: Json, ref: unknown): unknown {
  if (typeof ref !== "string") return undefined;
  try {
    return ref === "#" ? root : target(root, ref);
  } catch (error) {
    if (error instanceof Unusable) return undefined;
    throw error;
  }
}

/** Every schema that may apply to one value, through `$ref`s and combinators. */
function branches(root: Json, schemas: unknown[]): Json[] {
  const found = new Set(schemas.filter(isRecord));
  for (const { $ref, allOf, anyOf, oneOf } of found) {
    const parts = [referred(root, $ref), ...listOf(allOf), ...listOf(anyOf), ...listOf(oneOf)];
    for (const part of parts.filter(isRecord)) found.add(part);
  }
  return [...found];
}

type DigitsChange = (digits: string, schemas: Json[]) => unknown;

const VALUES_A_STEP = 500;

/** `mapDigits`, in steps between which other work may run. */
export function* mapDigitsInSteps(root: Json, whole: unknown, change: DigitsChange): Generator<void, unknown> {
  let seen = 0;
  const mayChange = (value: unknown): boolean =>
    typeof value === "object" || (typeof value === "string" && /^-?[1-9]\d{15,}$/.test(value));
  function* walk(value: unknown, schemas: unknown[]): Generator<void, unknown> {
    if (value === null) return value;
    const all = branches(root, schemas);
    if (typeof value === "string") return change(value, all);
    const isList = Array.isArray(value);
    const schemasAt = (key: string | number): unknown[] =>
      all.map((schema) =>
        typeof key === "number"
          ? (listOf(schema.prefixItems ?? schema.items)[key] ?? schema.items)
          : (own(schema.properties, key) ?? schema.additionalProperties),
      );
    const members: unknown[] = [];
    for (const [key, item] of isList ? value.entries() : Object.entries(value as Json)) {
      if (++seen % VALUES_A_STEP === 0) yield;
      const mapped = mayChange(item) ? yield* walk(item, schemasAt(key)) : item;
      members.push(isList ? mapped : [key, mapped]);
    }
    return isList ? members : Object.fromEntries(members as [string, unknown][]);
  }
  return mayChange(whole) ? yield* walk(whole, [root]) : whole;
}

/** Applies `change` to each string of 16 digits or more in a value, passing it the schemas that apply there. */
export function mapDigits(root: Json, whole: unknown, change: DigitsChange): unknown {
  const steps = mapDigitsInSteps(root, whole, change);
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}

/** Whether these schemas take a string only as the digits of an integer. */
export function standsForInteger(schemas: Json[]): boolean {
  const strings = schemas.filter(({ type, $ref }) => !$ref && [type].flat().includes("string"));
  return strings.length > 0 && strings.every(takesDigits);
}

/** The input, with a bigint wherever a string of digits stands for an integer. */
export function withBigIntegers(root: Json, input: Json): Json {
  return objectOf(mapDigits(root, input, (digits, schemas) => (standsForInteger(schemas) ? BigInt(digits) : digits)));
}
