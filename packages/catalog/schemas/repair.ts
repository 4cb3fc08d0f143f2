import { isRecord, type Json, listOf, objectOf } from "#core";
import type { ObjectSchema } from "../command.ts";
import {
  DEFINITIONS,
  HOLDS_LIST,
  HOLDS_MAP,
  HOLDS_ONE,
  IN_PLACE,
  pointedAt,
  subschemasOf,
  without,
} from "./keywords.ts";

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const REFERENCES = ["$ref", "$dynamicRef", "$recursiveRef"];
// References are resolved here, so nothing needs a name. The rest are extensions that make some validator throw.
const DROPPED = /^(\$.*|id|format(Exclusive)?M(in|ax)imum)$/;
const DIALECT = /^https?:\/\/json-schema\.org\/(draft-07|draft\/2020-12)\/schema#?$/;
const PLAIN_POINTER = /^#(\/(\$defs|definitions)\/[\w.-]+)?$/;

const isSchema = (value: unknown): boolean => isRecord(value) || typeof value === "boolean";
const isText = (value: unknown): value is string => typeof value === "string";
const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;
const namesIn = (list: unknown): string[] => [...new Set(listOf(list).filter(isText))];
const each = <T>(keywords: string, test: T): [string, T][] => keywords.split(" ").map((keyword) => [keyword, test]);

/** The keywords that hold no schema, each with the test of a usable value. */
const PLAIN = new Map<string, (value: unknown) => boolean>([
  ...each("title description $comment format pattern contentEncoding contentMediaType", isText),
  ...each("minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", isCount),
  ...each("minimum maximum exclusiveMinimum exclusiveMaximum", Number.isFinite),
  ...each("uniqueItems deprecated readOnly writeOnly", (value: unknown) => typeof value === "boolean"),
  ...each("const default", () => true),
  ["multipleOf", (value) => typeof value === "number" && value > 0],
  ["enum", (value) => listOf(value).length > 0],
  ["examples", Array.isArray],
]);

/** Whether a host's validator, which uses JavaScript's expressions, can compile a pattern. */
export function isPortablePattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** A draft-04 bound, and a tuple as the drafts before 2020-12 wrote it, in today's form. */
function modernised(schema: Json): Json {
  let modern = schema;
  for (const bound of ["Minimum", "Maximum"]) {
    const [flag, limit] = [`exclusive${bound}`, bound.toLowerCase()];
    if (schema[flag] === true) modern = { ...without(modern, [limit]), [flag]: schema[limit] };
  }
  if (!Array.isArray(schema.items)) return modern;
  return { ...without(modern, ["additionalItems"]), prefixItems: schema.items, items: schema.additionalItems };
}

class Repair {
  readonly broken: string[] = [];
  /** Whether a constraint was left out. */
  isLossy = false;
  hasTuple = false;
  readonly #referring: Json[] = [];
  /** What is referred to in some unusual way, each with the name that it gets in `$defs`. */
  readonly #moved = new Map<unknown, string>();
  #named: Map<string, Json> | undefined;

  /** With `loosely`, nothing is kept under which a lost constraint could refuse a value that was valid. */
  constructor(
    private readonly root: Json,
    private readonly isOutput: boolean,
    private readonly loosely: boolean,
  ) {}

  run(): Json {
    const schema: Json = { ...this.#schema(this.root), type: "object" };
    const moved: [string, Json][] = [];
    for (const [target, name] of this.#moved) moved.push([name, this.#schema(target)]);
    if (moved.length > 0) schema.$defs = { ...objectOf(schema.$defs), ...Object.fromEntries(moved) };
    this.#cutLoops(schema);
    return schema;
  }

  #schema(given: unknown): Json {
    if (given === false) return { not: {} };
    const source = modernised(objectOf(given));
    const kept = Object.entries(source).map(([keyword, value]) => [keyword, this.#value(keyword, value)] as const);
    let schema: Json = Object.fromEntries(kept.filter(([, value]) => value !== undefined));
    if (!schema.type) delete schema.nullable;
    if (schema.prefixItems) this.hasTuple = true;
    if (this.isOutput) schema = this.#forAnyValidator(schema);
    if (this.loosely) {
      const { oneOf } = schema;
      schema = { ...(oneOf !== undefined && { anyOf: oneOf }), ...without(schema, STRICTER) };
    }
    const ref = REFERENCES.map((keyword) => source[keyword]).find(isText);
    const pointer = ref === undefined ? undefined : this.#pointer(ref);
    if (pointer) this.#referring.push(Object.assign(schema, { $ref: pointer }));
    return schema;
  }

  /** A keyword's value in a valid form, or undefined if it says nothing usable. */
  #value(keyword: string, value: unknown): unknown {
    const isUsable = PLAIN.get(keyword);
    if (isUsable) return isUsable(value) ? value : undefined;
    if (keyword === "type") {
      const types = namesIn([value].flat());
      if (types.length > 0 && types.every((type) => TYPES.includes(type))) return Array.isArray(value) ? types : value;
      this.isLossy = true;
      return undefined;
    }
    if (keyword === "nullable") return value === true || undefined;
    if (keyword === "required") return Array.isArray(value) ? namesIn(value) : undefined;
    if (HOLDS_LIST.includes(keyword))
      return listOf(value).length > 0 ? listOf(value).map((one) => this.#schema(one)) : undefined;
    if (HOLDS_ONE.includes(keyword)) {
      if (typeof value === "boolean" && /^(additional|unevaluated)/.test(keyword)) return value;
      return isSchema(value) ? this.#schema(value) : undefined;
    }
    if (HOLDS_MAP.includes(keyword) || keyword === "dependentRequired") {
      const member = (inner: unknown): unknown =>
        keyword === "dependentRequired" || (keyword === "dependencies" && Array.isArray(inner))
          ? namesIn(inner)
          : this.#schema(inner);
      return Object.fromEntries(Object.entries(objectOf(value)).map(([name, inner]) => [name, member(inner)]));
    }
    if (DROPPED.test(keyword)) return undefined;
    // Validators look for names and references inside keywords that they do not know.
    return /"\$(ref|id|anchor|dynamicAnchor)":/.test(JSON.stringify(value) ?? "") ? undefined : value;
  }

  /** Hosts compile an output schema, some of them as draft-07, where `items` holds for a tuple's members too. */
  #forAnyValidator(schema: Json): Json {
    const unfit = [
      ...(isText(schema.pattern) && !isPortablePattern(schema.pattern) ? ["pattern"] : []),
      ...(schema.prefixItems && "items" in schema ? ["items"] : []),
      ...(Object.keys(objectOf(schema.patternProperties)).every(isPortablePattern)
        ? []
        : ["patternProperties", "additionalProperties"]),
    ];
    if (unfit.length > 0 || schema.prefixItems) this.isLossy = true;
    return without(schema, unfit);
  }

  #pointer(ref: string): string | undefined {
    const [base = "", fragment = ""] = ref.split(/#(.*)/s);
    const start = base === "" ? this.root : this.#withName(base);
    const target = /^(\/|$)/.test(fragment)
      ? start && pointedAt(start, `#${fragment}`)
      : this.#withName(`#${fragment}`);
    if (!isSchema(target)) {
      this.broken.push(ref);
      this.isLossy = true;
      return undefined;
    }
    if (PLAIN_POINTER.test(ref) && DEFINITIONS.every((keyword) => !Array.isArray(this.root[keyword]))) return ref;
    if (!this.#moved.has(target)) {
      let name = `schema${this.#moved.size}`;
      while (Object.hasOwn(objectOf(this.root.$defs), name)) name += "_";
      this.#moved.set(target, name);
    }
    return `#/$defs/${this.#moved.get(target)}`;
  }

  /** The schema with this `$id`, or with this anchor after a `#`. */
  #withName(name: string): Json | undefined {
    if (!this.#named) {
      const all = [this.root];
      this.#named = new Map();
      for (const schema of all) {
        for (const [inner] of subschemasOf(schema)) all.push(inner);
        for (const anchor of [schema.$anchor, schema.$dynamicAnchor].filter(isText))
          this.#named.set(`#${anchor}`, schema);
        for (const id of [schema.$id, schema.id].filter(isText)) this.#named.set(id.replace(/#$/, ""), schema);
      }
    }
    const { $id } = this.root;
    return this.#named.get(name) ?? this.#named.get(URL.parse(name, isText($id) ? $id : undefined)?.href ?? name);
  }

  /** A reference that leads back to itself with no step into the value would make a validator run for ever. */
  #cutLoops(root: Json): void {
    const [open, done] = [new Set<Json>(), new Set<Json>()];
    const visit = (schema: Json, via: Json[]): void => {
      if (open.has(schema)) {
        delete (via.at(-1) as Json).$ref;
        this.isLossy = true;
      }
      if (open.has(schema) || done.has(schema)) return;
      open.add(schema);
      for (const [inner, keyword] of subschemasOf(schema)) if (IN_PLACE.includes(keyword)) visit(inner, via);
      const target = isText(schema.$ref) && pointedAt(root, schema.$ref);
      if (isRecord(target) && via.length < MAX_CHAIN) visit(target, [...via, schema]);
      open.delete(schema);
      done.add(schema);
    };
    for (const schema of this.#referring) visit(schema, []);
  }
}

const STRICTER = ["oneOf", "not", "if", "then", "else", "maxContains", "unevaluatedProperties", "unevaluatedItems"];
// No validator compiles a longer chain of references, and following it would exhaust the stack here too.
const MAX_CHAIN = 100;

/**
 * A third party's schema as valid JSON Schema that any validator compiles, with `broken`, the references that lead
 * nowhere. What is malformed is left out, so the result refuses no value that the service would take.
 */
export function repairSchema(given: Json, use: "input" | "output"): { schema: ObjectSchema; broken: string[] } {
  let repair = new Repair(given, use === "output", false);
  let schema = repair.run();
  if (repair.isLossy) {
    repair = new Repair(given, use === "output", true);
    schema = repair.run();
  }
  const { $schema } = given;
  const isOld = String($schema).includes("draft-07");
  const keepsDialect = DIALECT.test(String($schema)) && !(isOld && (use === "output" || repair.hasTuple));
  return { schema: { ...(keepsDialect && { $schema }), ...schema } as ObjectSchema, broken: repair.broken };
}
