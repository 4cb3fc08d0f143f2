import { isRecord, type Json, listOf, objectOf } from "#core";
import { pointedAt } from "./keywords.ts";

/** The arguments of an input schema, wherever at its top they are declared. */
export interface TopLevel {
  /** Each argument's schemas: one for each choice that declares it. */
  fields: Map<string, Json[]>;
  /** Those that every choice requires. */
  required: string[];
  /** What each choice of a union requires, where the choices differ. */
  choices: string[][][];
  /** The schema of further arguments, if it says that there may be some. */
  others: Json | undefined;
}

const MAX_PARTS = 1_000;

const namesIn = (list: unknown): string[] => listOf(list).filter((name) => typeof name === "string");

export function topLevelOf(root: Json): TopLevel {
  const top: TopLevel = { fields: new Map(), required: [], choices: [], others: undefined };
  const seen = new Map<Json, string[]>();
  /** Collects a part's fields, and gives the names that it requires. */
  const visit = (part: unknown): string[] => {
    if (!isRecord(part) || seen.size >= MAX_PARTS) return [];
    if (seen.has(part)) return seen.get(part) as string[];
    seen.set(part, []);
    for (const [name, schema] of Object.entries(objectOf(part.properties)))
      top.fields.set(name, [...(top.fields.get(name) ?? []), objectOf(schema)]);
    const others = part.additionalProperties || part.unevaluatedProperties;
    if (Object.keys(objectOf(part.patternProperties)).length > 0) top.others = {};
    else if (others) top.others = top.others ? {} : objectOf(others);
    const bases = [typeof part.$ref === "string" && pointedAt(root, part.$ref), ...listOf(part.allOf)];
    const required = [...namesIn(part.required), ...bases.flatMap(visit)];
    for (const union of [part.anyOf, part.oneOf]) {
      const choices = listOf(union).map(visit);
      const common = (choices[0] ?? []).filter((name) => choices.every((choice) => choice.includes(name)));
      required.push(...common);
      if (choices.length > 1 && choices.every((choice) => choice.length > common.length)) top.choices.push(choices);
    }
    const conditional = [part.then, part.else, ...Object.values(objectOf(part.dependentSchemas))];
    for (const inner of conditional)
      for (const name of visit(inner)) if (!top.fields.has(name)) top.fields.set(name, []);
    seen.set(part, [...new Set(required)]);
    return seen.get(part) as string[];
  };
  top.required = visit(root);
  for (const name of [...top.required, ...top.choices.flat(2)]) if (!top.fields.has(name)) top.fields.set(name, []);
  return top;
}
