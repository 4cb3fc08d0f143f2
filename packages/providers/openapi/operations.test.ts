import { expect, test } from "vitest";
import { examplesOf } from "#catalog";
import { checkerOf } from "../../invoke/schema-checker.ts";
import { specOf } from "./operations.ts";
import { parseDocument } from "./parse.ts";

const read = (document: object) => specOf(parseDocument(JSON.stringify({ openapi: "3.0.3", ...document })));
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

function inputSchema(schema: object, schemas = {}, required = true) {
  const post = { requestBody: { required, content: { "application/json": { schema } } } };
  return read({ paths: { "/x": { post } }, components: { schemas } }).definitions.commands[0].inputSchema;
}

const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");

test.each([
  ['{"openapi": "3.0.0",}', "not valid JSON"],
  ["<html></html>", "no API description"],
  ["openapi: 3.1.0", 'no "paths"'],
  [`a0: &a0 [1]\n${laughs}`, "aliases expand too far"],
  ["a: &a [*a]", "holds itself"],
  [`{"a":${"[".repeat(200)}${"]".repeat(200)}}`, "nested more than"],
])("refuses a description, naming the cause: %#", (text, cause) => {
  expect(() => parseDocument(text)).toThrow(cause);
});

test("keys are apart, and neither they nor hashes depend on the order of operations", () => {
  const paths = [["/a", "getThing"], ["/b", "get_thing"], ["/c-d"], ["/c/d"]].map(([path, operationId]) => [
    path,
    { get: { operationId, summary: "a\0b" } },
  ]);
  const [forward, backward] = [paths, paths.toReversed()].map(
    (all) => read({ paths: Object.fromEntries(all) }).definitions.commands,
  );
  expect(forward).toEqual(backward.toReversed());
  expect(new Set(forward.map(({ key }) => key.toLowerCase().replace(/[^a-z0-9]/g, ""))).size).toBe(4);
  expect(forward[0].title).toBe("ab");
});

test("one faulty Swagger operation leaves the rest, with their shared parameters and definitions", () => {
  const { definitions, serverUrl } = read({
    openapi: undefined,
    swagger: 2,
    host: "example.com",
    basePath: "/v1",
    parameters: { pet: { name: "pet", in: "body", required: true, schema: { $ref: "#/definitions/Pet" } } },
    definitions: { Pet: { required: ["name"], properties: { name: { type: "string", "x-nullable": true } } } },
    paths: {
      "/bad": { get: { parameters: [{ name: "q" }] } },
      "/../up": { get: {} },
      "/pets": { post: {}, parameters: [{ $ref: "#/parameters/pet" }] },
    },
  });
  expect(serverUrl).toBe("https://example.com/v1");
  expect(definitions.skipped.map(({ key }) => key)).toEqual(["get_bad", "get_../up"]);
  expect(definitions.commands[0].inputSchema).toEqual({
    type: "object",
    properties: { name: { type: ["string", "null"] } },
    required: ["name"],
    additionalProperties: false,
  });
});

test("no header that carries a credential, an identity or framing is an argument", () => {
  const names = [
    "authorization",
    "Cookie",
    "Host",
    "Countersign_Member",
    "Content-Length",
    "X-HTTP-Method-Override",
    "Idempotency-Key",
    "If-Match",
  ];
  const parameters = names.map((name) => ({ name, in: "header" }));
  const [command] = read({ paths: { "/x": { get: { parameters } } } }).definitions.commands;
  expect(Object.keys(command.inputSchema.properties)).toEqual(["If-Match"]);
});

test.each([
  [{ type: "string", enum: ["a"], nullable: true }, null, "b"],
  [{ allOf: [{ type: "string" }], nullable: true }, null, 1],
  [{ type: "number", minimum: 0, exclusiveMinimum: true, maximum: 0.5 }, 0.1, 0],
  [{ oneOf: [{ type: "number" }, { type: "integer" }] }, 1, "a"],
  [{ type: "integer", format: "int64", minimum: 1 }, "9007199254740993", "0"],
  [{ type: "string", pattern: "^(v|r)\\d+\\.[a-f]{3}$" }, "v1.abc", "v1"],
  [{ type: "array", minItems: 2, items: { type: "string", example: 5 } }, ["a", "b"], []],
  [ref("Pet"), { kind: "cat", friend: { kind: "cat" } }, { friend: {} }],
])("%j takes what it should, and its own examples", (v, good, bad) => {
  const Pet = {
    required: ["kind"],
    properties: { kind: { type: "string" }, friend: ref("Pet") },
    discriminator: { propertyName: "kind" },
    oneOf: [ref("Cat")],
  };
  const schema = inputSchema({ required: ["v"], properties: { v } }, { Pet, Cat: { allOf: [ref("Pet")] } });
  const faultsOf = checkerOf(schema);
  expect([{ v: good }, ...examplesOf(schema)].flatMap(faultsOf)).toEqual([]);
  expect(faultsOf({ v: bad })).not.toEqual([]);
});

test("a body that may be left out needs its required fields once any is given", () => {
  const schema = inputSchema({ required: ["e"], properties: { a: {}, b: {}, c: {}, e: {} } }, {}, false);
  expect(examplesOf(schema)).toEqual([{}, { a: "a", b: "b", e: "e" }]);
  expect(checkerOf(schema)({ a: 1 })).toContainEqual(expect.objectContaining({ field: "e", problem: "is required" }));
});
