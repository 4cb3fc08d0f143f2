import { isRecord, type Json, listOf, MAX_LISTED_SCHEMA_DEPTH, MAX_LISTED_SCHEMA_GROWTH_CHARS, objectOf } from "#core";
import type { ObjectSchema } from "../command.ts";
import { DEFINITIONS, HOLDS_LIST, HOLDS_MAP, IN_PLACE, mapSubschemas, pointedAt, without } from "./keywords.ts";
import { isPortablePattern } from "./repair.ts";
import { spellingsOf } from "./spellings.ts";
import { topLevelOf } from "./top-level.ts";

/** How many references deep to write a schema out. Each is tried in turn, until the result is small enough. */
const REFERENCE_DEPTHS = [16, 6, 4, 3, 2, 1, 0];
const NOTES = ["title", "description", "default", "examples", "deprecated", "type"];
/** At the top these are refused by some host, or speak of arguments by names that hosts are not shown. */
const NOT_AT_TOP = [
  ...[...IN_PLACE, ...DEFINITIONS, "$ref", "enum", "const", "nullable", "dependentRequired", "propertyNames"],
  ...["patternProperties", "unevaluatedProperties", "minProperties", "maxProperties"],
];

/** Hosts drop a tool on which this mark is repeated, or is inside a union. */
const HEADER = "x-mcp-header";

class TooLarge extends Error {}

const isForbidden = ({ not }: Json): boolean => isRecord(not) && Object.keys(not).length === 0;
const noted = (schema: Json, note: string): Json => ({
  ...schema,
  description: [schema.description, note].filter(Boolean).join(" "),
});

/** Writes schemas out with no reference. Where one recurs or goes too deep, only its type and description are left. */
class Inliner {
  #chars = 0;

  constructor(
    private readonly root: Json,
    private readonly mostReferences: number,
  ) {}

  inline(schema: Json, depth = 0, open: string[] = []): Json {
    const { $ref, ...rest } = without(schema, open.length > 0 ? [...DEFINITIONS, HEADER] : DEFINITIONS);
    if (depth > MAX_LISTED_SCHEMA_DEPTH) return this.#counted(outlineOf(rest), open);
    const own = this.#counted(rest, open);
    const written = mapSubschemas(own, (inner, keyword) => {
      const steps = HOLDS_LIST.includes(keyword) || HOLDS_MAP.includes(keyword) ? 2 : 1;
      return this.inline(inner, depth + steps, open);
    });
    if (typeof $ref !== "string") return portable(written);
    const target = without(objectOf(pointedAt(this.root, $ref)), ["$schema"]);
    const isCut = open.includes($ref) || open.length >= this.mostReferences;
    const base = this.inline(isCut ? outlineOf(target) : target, depth + 2, [...open, $ref]);
    const clashes = Object.keys(written).some((keyword) => keyword in base && !NOTES.includes(keyword));
    return portable(clashes ? { ...written, allOf: [base, ...listOf(written.allOf)] } : { ...base, ...written });
  }

  #counted(schema: Json, open: string[]): Json {
    if (open.length === 0 || this.mostReferences === 0) return schema;
    this.#chars += JSON.stringify(mapSubschemas(schema, () => ({}))).length;
    if (this.#chars > MAX_LISTED_SCHEMA_GROWTH_CHARS) throw new TooLarge();
    return schema;
  }
}

function outlineOf({ type, description }: Json): Json {
  const types = [type].flat();
  return {
    ...(type !== undefined && { type }),
    ...(typeof description === "string" && { description: description.slice(0, 200).toWellFormed() }),
    ...(types.includes("object") && { additionalProperties: true }),
    ...(types.includes("array") && { items: {} }),
  };
}

/** A schema whose subschemas are portable already, without what some host refuses. */
function portable(schema: Json): Json {
  const { type, pattern, properties, required } = schema;
  const fit = without(schema, typeof pattern === "string" && !isPortablePattern(pattern) ? ["pattern"] : []);
  if ([type].flat().includes("array") && !isRecord(fit.items)) fit.items = {};
  // Gemini refuses a required name that is not among the properties.
  const missing = listOf(required).filter((name) => !Object.hasOwn(objectOf(properties), name as string));
  if (missing.length > 0 && type === "object" && fit.additionalProperties === undefined)
    fit.properties = { ...objectOf(properties), ...Object.fromEntries(missing.map((name) => [name, {}])) };
  return fit;
}

/** One schema for an argument that several choices declare. */
function eitherOf(schemas: Json[]): Json {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  const said = distinct.filter((schema) => Object.keys(schema).length > 0);
  const marked = said.find((schema) => JSON.stringify(schema).includes(`"${HEADER}":`));
  if (marked) return marked;
  return said.length > 1 ? { anyOf: said } : (said[0] ?? {});
}

function listed(root: Json, inliner: Inliner): ObjectSchema {
  const { fields, required, choices, others } = topLevelOf(root);
  const { aliases = [], holder } = spellingsOf(root) ?? {};
  const aliasOf = new Map([...aliases].map(([alias, name]) => [name, alias]));
  const shown = (name: string): string => aliasOf.get(name) ?? name;
  const properties = new Map<string, Json>();
  for (const [name, all] of fields) {
    const allowed = all.filter((schema) => !isForbidden(schema));
    if (allowed.length === 0 && all.length > 0) continue;
    const schema = eitherOf(allowed.map((one) => inliner.inline(one, 4)));
    properties.set(shown(name), aliasOf.has(name) ? noted(schema, `The service calls it ${name}.`) : schema);
  }
  const further = others && Object.keys(others).length > 0 ? inliner.inline(others, 4) : true;
  if (holder) {
    const description = "Any further fields. Each is sent as if it were an argument of its own.";
    properties.set(holder, { type: "object", description, additionalProperties: further });
  }
  let top = inliner.inline(without(root, [...NOT_AT_TOP, "properties", "required", "additionalProperties"]));
  for (const union of choices)
    top = noted(top, `Give one of these: ${union.map((names) => names.map(shown).join(" and ")).join("; ")}.`);
  const needed = required.map(shown).filter((name) => properties.has(name));
  return {
    ...top,
    type: "object",
    ...((properties.size > 0 || "properties" in root) && { properties: Object.fromEntries(properties) }),
    ...((needed.length > 0 || "required" in root) && { required: needed }),
    ...("additionalProperties" in root && { additionalProperties: holder ? further : false }),
  };
}

/** A schema with no `x-mcp-header` anywhere. */
export const withoutHeaders = (schema: Json): Json => mapSubschemas(without(schema, [HEADER]), withoutHeaders);

const known = new WeakMap<Json, ObjectSchema>();

/**
 * A valid input schema in the form that every host takes: an object with plainly named arguments, no reference, no union
 * at the top, and `items` on every array. It may allow more than the command's own, against which a call is checked.
 */
export function schemaForHosts(schema: ObjectSchema): ObjectSchema {
  for (const depth of REFERENCE_DEPTHS) {
    if (known.has(schema)) break;
    try {
      const made = listed(schema, new Inliner(schema, depth));
      known.set(schema, JSON.stringify(made) === JSON.stringify(schema) ? schema : made);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
    }
  }
  return known.get(schema) as ObjectSchema;
}
