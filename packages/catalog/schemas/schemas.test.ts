import { isSpecType } from "@modelcontextprotocol/client";
import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { hostFaults } from "../../../test/support/upstreams/odd-tools.ts";
import { schemaForHosts } from "./for-hosts.ts";
import { repairSchema } from "./repair.ts";
import { spellingsOf, withOwnNames } from "./spellings.ts";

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
const root = odd.map((schema) => JSON.parse(JSON.stringify({ ...schema, type: "object" })));
const RUNS = { seed: 16, numRuns: 400 };
const listedFor = (schema) => schemaForHosts(repairSchema(schema, "input").schema);

it("lists any schema in a form that both SDKs parse and that hosts take", () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const [meta, host] = [new Ajv2020(), new AjvJsonSchemaValidator()];
  fc.assert(
    fc.property(root, fc.dictionary(name, fc.jsonValue({ maxDepth: 2 })), (given, value) => {
      const tool = { name: "a", inputSchema: listedFor(given), outputSchema: repairSchema(given, "output").schema };
      expect(hostFaults(tool)).toEqual([]);
      expect([ToolSchema.safeParse(tool).success, isSpecType.Tool(tool)]).toEqual([true, true]);
      const { $schema: _dialect, ...listed } = tool.inputSchema;
      expect(meta.validateSchema(listed), meta.errorsText()).toBe(true);
      expect(host.getValidator(tool.outputSchema)(value).valid).toBeTypeOf("boolean");
    }),
    RUNS,
  );
  vi.restoreAllMocks();
});

it("repairs any schema into one that a call can be checked against", () => {
  const options = { strict: false, meta: false, validateSchema: false, unicodeRegExp: false };
  const code = { regExp: Object.assign(() => /./, { code: "any" }) };
  fc.assert(
    fc.property(root, fc.dictionary(name, fc.jsonValue({ maxDepth: 2 })), (given, value) => {
      const { $schema, ...schema } = repairSchema(given, "input").schema;
      const check = new ($schema ? Ajv : Ajv2020)({ ...options, code }).compile(schema);
      expect(check(value)).toBeTypeOf("boolean");
    }),
    RUNS,
  );
});

it("maps the listed names to distinct arguments, and leaves a mapped input as it is", () => {
  fc.assert(
    fc.property(root, (given) => {
      const { schema } = repairSchema(given, "input");
      const names = Object.keys(schemaForHosts(schema).properties ?? {}).filter(
        (one) => one !== spellingsOf(schema)?.holder,
      );
      const input = withOwnNames(schema, Object.fromEntries(names.map((one, at) => [one, at])));
      expect(Object.values(input).sort()).toEqual([...names.keys()].sort());
      expect(withOwnNames(schema, input)).toEqual(input);
    }),
    RUNS,
  );
});

it("leaves an ordinary schema as its server wrote it", () => {
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    type: "object",
    properties: { "a.b-c": { type: ["string", "null"], "x-order": 1 }, n: { oneOf: [{ const: 1 }, { const: 2 }] } },
    required: ["n"],
    additionalProperties: false,
  };
  expect(listedFor(schema)).toEqual(schema);
});

it("keeps a schema small and shallow whose references multiply", () => {
  const level = (at: number) => {
    const next = { $ref: `#/$defs/n${at + 1}` };
    return [`n${at}`, { type: "object", properties: at < 60 ? { a: next, b: next, c: next } : {} }];
  };
  const $defs = Object.fromEntries(Array.from({ length: 61 }, (_, at) => level(at)));
  const listed = listedFor({ type: "object", properties: { top: { $ref: "#/$defs/n0" } }, $defs });
  expect(Object.keys(listed.properties.top.properties.a.properties)).toEqual(["a", "b", "c"]);
  expect(JSON.stringify(listed).length).toBeLessThan(64 * 1024);
});
