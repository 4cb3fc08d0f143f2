import { isRecord, type Json, listOf, objectOf } from "#core";
import { allowDigits } from "../big-integers.ts";
import { mapValues } from "./json.ts";
import { plainKeywords } from "./keywords.ts";
import { target } from "./refs.ts";
import { readOnlyFields, shapeOf } from "./shape.ts";

const INLINE_CHARS = 2_000;

function orNull(schema: Json): Json {
  const { description, ...rest } = schema;
  if (schema.$ref || schema.allOf || schema.anyOf || "const" in schema) {
    return { description, anyOf: [rest, { type: "null" }] };
  }
  const including = (values: unknown, value: unknown): unknown => values && [...new Set([values, value].flat())];
  return { ...schema, type: including(schema.type, "null"), enum: including(schema.enum, null) };
}

/** Turns the schemas of one operation's input into JSON Schema 2020-12 that needs nothing outside itself. */
export class InputSchemas {
  /** The `$defs`: schemas that are circular, or too large to inline. */
  readonly defs = new Map<string, Json>();
  readonly #done = new Map<string, Json>();
  readonly #open = new Set<string>();
  readonly #names = new Map<string, string>();

  constructor(readonly document: Json) {}

  #pointer(ref: string): Json {
    if (!this.#names.has(ref)) {
      let name = (ref.split("/").at(-1) as string).replace(/[^A-Za-z0-9.-]/g, "_");
      while (this.defs.has(name)) name += "_";
      this.#names.set(ref, name);
      this.defs.set(name, {});
    }
    return { $ref: `#/$defs/${this.#names.get(ref)}` };
  }

  #follow(ref: string): Json {
    if (this.#open.has(ref)) return this.#pointer(ref);
    let schema = this.#done.get(ref);
    if (schema) return schema;
    this.#open.add(ref);
    schema = this.convert(target(this.document, ref));
    this.#open.delete(ref);
    if (this.#names.has(ref) || JSON.stringify(schema).length > INLINE_CHARS) {
      const pointer = this.#pointer(ref);
      this.defs.set(this.#names.get(ref) as string, schema);
      schema = { ...pointer, type: schema.type };
    }
    this.#done.set(ref, schema);
    return schema;
  }

  /** Whether a choice extends a schema that is being converted. Keeping such a choice would make a validator loop. */
  #extendsOpen(part: unknown): boolean {
    const { $ref } = objectOf(part);
    const { allOf } = objectOf(typeof $ref === "string" ? target(this.document, $ref) : part);
    return listOf(allOf).some((base) => this.#open.has(String(objectOf(base).$ref)));
  }

  #children(schema: Json, name: string, inherited: string[]): Json {
    const hasFields = schema.properties || schema.allOf;
    const hidden = [...inherited, ...(hasFields ? readOnlyFields(this.document, shapeOf(this.document, schema)) : [])];
    const some = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
    const each = (parts: unknown): Json[] | undefined =>
      some(listOf(parts).map((it) => this.convert(it, name, hidden)));
    const fields = (entries: [string, unknown][]): Json | undefined =>
      some(entries) && mapValues(Object.fromEntries(entries), (field, key) => this.convert(field, key));
    const others = schema.additionalProperties;
    // `oneOf` becomes `anyOf`: in real descriptions the choices overlap, so "exactly one" would refuse valid input.
    const [anyOf, alsoAnyOf] = [schema.oneOf, schema.anyOf]
      .filter((parts) => some(listOf(parts)) && !listOf(parts).some(this.#extendsOpen, this))
      .map(each);
    return {
      properties: fields(Object.entries(objectOf(schema.properties)).filter(([key]) => !hidden.includes(key))),
      required: some([...new Set(listOf(schema.required).map(String))].filter((key) => !hidden.includes(key))),
      patternProperties: fields(Object.entries(objectOf(schema.patternProperties))),
      additionalProperties: isRecord(others) ? this.convert(others) : others === false ? false : undefined,
      prefixItems: each(schema.prefixItems ?? schema.items),
      items: isRecord(schema.items) ? this.convert(schema.items, name) : undefined,
      allOf: some([...(each(schema.allOf) ?? []), ...(alsoAnyOf ? [{ anyOf: alsoAnyOf }] : [])]),
      anyOf,
    };
  }

  /** `name` is that of the field, and `hidden` the read-only fields of the object that this is a part of. */
  convert(given: unknown, name = "", hidden: string[] = []): Json {
    if (given === false) return { not: {} };
    const schema = objectOf(given);
    const children = Object.entries(this.#children(schema, name, hidden)).filter(([, value]) => value !== undefined);
    let converted: Json = { ...plainKeywords(schema), ...Object.fromEntries(children) };
    if (typeof schema.$ref === "string") {
      const base = this.#follow(schema.$ref);
      const allOf = [base, ...listOf(converted.allOf)];
      converted = children.length > 0 ? { ...converted, allOf } : { ...base, ...converted };
    }
    if (!converted.$ref) converted = allowDigits(converted, name);
    return schema.nullable === true || schema["x-nullable"] === true ? orNull(converted) : converted;
  }
}
