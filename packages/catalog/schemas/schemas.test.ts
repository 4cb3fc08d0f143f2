import { isSpecType } from "@modelcontextprotocol/client";
import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { anyInput, oddSchema } from "../../../test/support/upstreams/odd-schemas.ts";
import { hostFaults } from "../../../test/support/upstreams/odd-tools.ts";
import { schemaForHosts } from "./for-hosts.ts";
import { repairSchema } from "./repair.ts";
import { spellingsOf, withOwnNames } from "./spellings.ts";

const RUNS = { seed: 16, numRuns: 200 };
const listedFor = (schema) => schemaForHosts(repairSchema(schema, "input").schema);

it("lists any schema in a form that both SDKs parse and that hosts take", () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const [meta, host] = [new Ajv2020(), new AjvJsonSchemaValidator()];
  fc.assert(
    fc.property(oddSchema, anyInput, (given, value) => {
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
    fc.property(oddSchema, anyInput, (given, value) => {
      const { $schema, ...schema } = repairSchema(given, "input").schema;
      const check = new ($schema ? Ajv : Ajv2020)({ ...options, code }).compile(schema);
      expect(check(value)).toBeTypeOf("boolean");
    }),
    RUNS,
  );
});

it("maps the listed names to distinct arguments, and leaves a mapped input as it is", () => {
  fc.assert(
    fc.property(oddSchema, (given) => {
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

it("keeps a header's mark once, and outside any union", () => {
  const region = { type: "string", "x-mcp-header": "Region" };
  const properties = { region, parent: { $ref: "#" } };
  const listed = listedFor({ type: "object", properties, oneOf: [{ properties: { region: { const: "eu" } } }, {}] });
  expect([listed.properties.region, JSON.stringify(listed).split("x-mcp-header").length - 1]).toEqual([region, 1]);
});
