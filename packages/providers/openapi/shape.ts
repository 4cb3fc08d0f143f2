import { isRecord, type Json, listOf, MAX_SPEC_DEPTH, objectOf } from "#core";
import { resolve } from "./refs.ts";

/** The fields of an object, gathered from its `$ref`, `allOf`, `oneOf` and `anyOf`. */
export interface Shape {
  /** Undefined when the schema does not say. */
  isObject?: boolean;
  properties: Map<string, unknown>;
  required: string[];
  /** The schema of fields that it does not name, when it says that there may be some. */
  others?: unknown;
}

function together(shapes: Shape[], keyword: "allOf" | "anyOf"): Shape {
  const schemas = new Map<string, Set<unknown>>();
  for (const [name, schema] of shapes.flatMap(({ properties }) => [...properties])) {
    schemas.set(name, (schemas.get(name) ?? new Set()).add(schema));
  }
  const one = (all: unknown[]): unknown => (all.length === 1 ? all[0] : { [keyword]: all });
  const required = [...new Set(shapes.flatMap((shape) => shape.required))];
  const kinds = shapes.map((shape) => shape.isObject);
  return {
    isObject: kinds.includes(false) ? false : kinds.find(Boolean),
    properties: new Map([...schemas].map(([name, all]) => [name, one([...all])])),
    required: required.filter((name) => keyword === "allOf" || shapes.every((shape) => shape.required.includes(name))),
    others: shapes.find((shape) => shape.others)?.others,
  };
}

export function shapeOf(document: Json, given: unknown, within: unknown[] = []): Shape {
  // Stop at a cycle: a parent schema often lists its children, each of which extends the parent.
  const identity = objectOf(given).$ref ?? given;
  if (within.includes(identity) || within.length > MAX_SPEC_DEPTH) return { properties: new Map(), required: [] };
  const schema = resolve(document, given);
  const inner = (part: unknown): Shape => shapeOf(document, part, [...within, identity]);
  const types = [schema.type ?? []].flat().filter((type) => type !== "null");
  const implied = schema.items ? false : isRecord(schema.properties) || schema.additionalProperties ? true : undefined;
  const self: Shape = {
    isObject: types.length > 0 ? types.every((type) => type === "object") : implied,
    properties: new Map(Object.entries(objectOf(schema.properties))),
    required: listOf(schema.required).map(String),
    others: schema.additionalProperties || (schema.patternProperties ? true : undefined),
  };
  const choices = [schema.oneOf, schema.anyOf].map((each) => together(listOf(each).map(inner), "anyOf"));
  return together([self, ...listOf(schema.allOf).map(inner), ...choices], "allOf");
}

/** The fields that only the service sets. */
export function readOnlyFields(document: Json, shape: Shape): string[] {
  const isReadOnly = (given: unknown): boolean => {
    const schema = resolve(document, given);
    return [schema, ...listOf(schema.allOf).map(objectOf)].some(({ readOnly }) => readOnly === true);
  };
  return [...shape.properties].filter(([, schema]) => isReadOnly(schema)).map(([name]) => name);
}
