import { isRecord, type Json, listOf, MAX_EXAMPLE_DEPTH, MAX_EXAMPLE_VALUES, objectOf } from "#core";
import type { ObjectSchema } from "./command.ts";
import { textMatching } from "./pattern-example.ts";

const OPTIONAL_FIELDS = 3;
const LONGEST_TEXT = 256;

const BY_FORMAT: Record<string, string> = {
  date: "2026-01-31",
  "date-time": "2026-01-31T09:00:00Z",
  time: "09:00:00Z",
  duration: "P1D",
  email: "name@example.com",
  hostname: "example.com",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  uri: "https://example.com/",
  url: "https://example.com/",
  uuid: "123e4567-e89b-42d3-a456-426614174000",
  byte: "ZXhhbXBsZQ==",
};

const numberOf = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

/** Services often give an example or a default of another type than their schema's. */
function fits(value: unknown, schema: Json): boolean {
  if (value === undefined || value === null) return false;
  if (Array.isArray(schema.enum)) return schema.enum.includes(value);
  const kind = Array.isArray(value) ? "array" : typeof value;
  const types = [schema.type ?? kind].flat();
  if (!types.includes(kind) && !(Number.isSafeInteger(value) && types.includes("integer"))) return false;
  const within = (size: number, least: unknown, most: unknown): boolean =>
    size >= (numberOf(least) ?? -Infinity) && size <= (numberOf(most) ?? Infinity);
  if (typeof value === "number") return within(value, schema.minimum, schema.maximum);
  if (typeof value === "string") return within(value.length, schema.minLength, schema.maxLength);
  // Nothing here checks what is inside a list or an object, so those are built from their parts.
  return typeof value === "boolean";
}

function numberFor(schema: Json, whole: boolean): number {
  const step = numberOf(schema.multipleOf) || 1;
  const least = numberOf(schema.minimum) ?? -Infinity;
  const most = numberOf(schema.maximum) ?? Infinity;
  const above = numberOf(schema.exclusiveMinimum) ?? -Infinity;
  const below = numberOf(schema.exclusiveMaximum) ?? Infinity;
  const [low, high] = [Math.max(least, above), Math.min(most, below)];
  const [first, last] = [Math.ceil(low / step), Math.floor(high / step)];
  const tries = [1, first, first + 1, last, last - 1]
    .map((times) => times * step)
    .concat(whole ? [] : (low + high) / 2);
  return tries.find((value) => value >= least && value <= most && value > above && value < below) ?? 1;
}

function textFor(schema: Json, name: string): string {
  const { pattern, minLength, format } = schema;
  if (typeof pattern === "string" && !Object.hasOwn(BY_FORMAT, String(format))) {
    const least = numberOf(minLength) ?? 1;
    const tries = [1, least - 1, least].map((repeats) => textMatching(pattern, repeats, LONGEST_TEXT));
    return tries.find((text) => fits(text, schema)) ?? (tries[0] as string);
  }
  const text = BY_FORMAT[schema.contentEncoding === "base64" ? "byte" : String(schema.format)] ?? name;
  return text.padEnd(Math.min(numberOf(schema.minLength) ?? 0, LONGEST_TEXT), "x").slice(0, numberOf(schema.maxLength));
}

function joined(whole: Json, part: Json): Json {
  const [ours, theirs] = [objectOf(whole.properties), objectOf(part.properties)];
  const shared = Object.keys(ours).filter((name) => Object.hasOwn(theirs, name));
  const both = Object.fromEntries(shared.map((name) => [name, { allOf: [ours[name], theirs[name]] }]));
  const required = [...listOf(whole.required), ...listOf(part.required)];
  return { ...part, ...whole, properties: { ...ours, ...theirs, ...both }, required };
}

class Examples {
  #left = MAX_EXAMPLE_VALUES;

  constructor(readonly root: Json) {}

  #follow(ref: string): unknown {
    const steps = ref.split("/").slice(1);
    const step = (at: unknown, key: string): unknown => Object(at)[key.replaceAll("~1", "/").replaceAll("~0", "~")];
    return ref.startsWith("#") ? steps.reduce(step, this.root) : undefined;
  }

  /** Flattens a schema: merges in its `$ref`, all of its `allOf` and the first of its alternatives. */
  flat(given: unknown, depth: number): Json {
    if (depth > MAX_EXAMPLE_DEPTH || this.#left-- <= 0) return {};
    const { $ref, allOf, anyOf, oneOf, ...own } = objectOf(given);
    const first = (choices: unknown): unknown => listOf(choices).find((choice) => objectOf(choice).type !== "null");
    const parts = [typeof $ref === "string" && this.#follow($ref), ...listOf(allOf), first(anyOf), first(oneOf)];
    return parts
      .filter(isRecord)
      .map((part) => this.flat(part, depth + 1))
      .reduce(joined, own);
  }

  object(schema: Json, depth: number, optional = 0): Json {
    const properties = objectOf(schema.properties);
    const required = [...new Set(listOf(schema.required).map(String))];
    const others = Object.keys(properties).filter((name) => {
      const { deprecated } = objectOf(properties[name]);
      return !required.includes(name) && properties[name] !== false && !deprecated;
    });
    const count = Math.max(optional, (numberOf(schema.minProperties) ?? 0) - required.length);
    const chosen = [...required, ...others.slice(0, count)];
    const names = chosen.flatMap((name) => [name, ...listOf(objectOf(schema.dependentRequired)[name]).map(String)]);
    return Object.fromEntries(names.map((name) => [name, this.value(properties[name], name, depth + 1)]));
  }

  value(given: unknown, name: string, depth: number): unknown {
    const schema = this.flat(given, depth);
    if ("const" in schema) return schema.const;
    const offered = [...listOf(schema.examples), schema.example, schema.default, ...listOf(schema.enum)];
    const known = offered.find((value) => fits(value, schema));
    if (known !== undefined) return known;
    if (listOf(schema.enum).length > 0) return listOf(schema.enum)[0];

    const implied = schema.items ? "array" : Object.keys(objectOf(schema.properties)).length > 0 ? "object" : "string";
    const types = [schema.type ?? implied].flat();
    const type = types.find((each) => each !== "null");
    if (type === "object") return this.object(schema, depth);
    if (type === "integer" || type === "number") return numberFor(schema, type === "integer");
    if (type === "array") return this.#list(schema, name, depth);
    if (type === "boolean") return true;
    return type ? textFor(schema, name) : null;
  }

  #list(schema: Json, name: string, depth: number): unknown[] {
    const wanted = Math.max(numberOf(schema.minItems) ?? 0, depth < MAX_EXAMPLE_DEPTH / 2 ? 1 : 0);
    const length = Math.min(wanted, numberOf(schema.maxItems) ?? wanted, this.#left);
    return Array.from({ length }, (_, at) =>
      this.value(listOf(schema.prefixItems)[at] ?? schema.items, at ? `${name}${at + 1}` : name, depth + 1),
    );
  }
}

/** One or two worked inputs: the required fields alone, and then with a few optional ones. */
export function examplesOf(schema: ObjectSchema): Json[] {
  const build = (optional: number): Json => {
    const examples = new Examples(schema);
    return examples.object(examples.flat(schema, 0), 0, optional);
  };
  const [least, fuller] = [build(0), build(OPTIONAL_FIELDS)];
  return Object.keys(fuller).length > Object.keys(least).length ? [least, fuller] : [least];
}
