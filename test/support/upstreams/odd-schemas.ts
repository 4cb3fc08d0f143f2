import fc from "fast-check";

const name = fc.constantFrom("a", "b", "filter", "$filter", "a<", "a_lt", "a[b]", "", "名", "x".repeat(70), "$ref");
const junk = fc.constantFrom(null, true, false, -1, 1.5, "", "x", [], {}, [null], ["a", "a"]);
const orJunk = (good) => fc.oneof({ arbitrary: good, weight: 3 }, junk);
const { schema: odd } = fc.letrec((tie) => {
  const inner = fc.oneof({ maxDepth: 3 }, orJunk(fc.constant({ type: "string" })), tie("schema"));
  const [list, map] = [fc.array(inner, { maxLength: 2 }), fc.dictionary(name, inner, { maxKeys: 3 })];
  const keywords = {
    type: fc.constantFrom("object", "array", "string", "int", ["array", "null"]),
    ...{ properties: map, $defs: map, patternProperties: map, dependencies: map, required: fc.array(name) },
    ...{ items: fc.oneof(inner, list), prefixItems: list, oneOf: list, anyOf: list, allOf: list },
    ...{ additionalProperties: inner, not: inner, if: inner, else: inner, "x-more": inner },
    $ref: fc.constantFrom("#", "#/$defs/a", "#/$defs/b", "#/properties/a", "#/oneOf/0", "#n", "urn:a", "#/%"),
    ...{ $id: fc.constant("urn:a"), $anchor: fc.constant("n"), id: junk, $async: junk, nullable: junk, enum: junk },
    ...{ pattern: fc.constantFrom("^a", "(?P<a>x)", "\\_"), minimum: junk, exclusiveMinimum: junk, title: junk },
    $schema: fc.constantFrom("http://json-schema.org/draft-04/schema#", "http://json-schema.org/draft-07/schema#"),
  };
  const entry = fc.oneof(...Object.entries(keywords).map(([key, value]) => fc.tuple(fc.constant(key), orJunk(value))));
  return { schema: fc.array(entry, { maxLength: 7, size: "max" }).map(Object.fromEntries) };
});
/** An object schema with keywords of every draft, a quarter of them malformed. */
export const oddSchema = odd.map((schema) => JSON.parse(JSON.stringify({ ...schema, type: "object" })));

export const anyInput = fc.dictionary(name, fc.jsonValue({ maxDepth: 2 }));
