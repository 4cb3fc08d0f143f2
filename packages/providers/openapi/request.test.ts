import { describe, expect, test } from "vitest";
import { openApiDriver } from "./call.ts";
import { specOf } from "./operations.ts";
import { parseDocument } from "./parse.ts";

function sent(operation: object, input: object, { path = "/x", root = { openapi: "3.0.3" } } = {}) {
  const { definitions } = specOf(parseDocument(JSON.stringify({ ...root, paths: { [path]: { post: operation } } })));
  expect(definitions.skipped).toEqual([]);
  const request = openApiDriver.preview(
    "http://127.0.0.1/base",
    openApiDriver.adapt(definitions.commands[0], { credential: null }),
    input,
  );
  return { ...request, url: request.url.replace("http://127.0.0.1/base", "") };
}

const withBody = (schema: object, type = "application/json") => ({ requestBody: { content: { [type]: { schema } } } });
const LIST = ["a", "b,c"];
const OBJECT = { B: 1, G: "x y" };

describe("styles", () => {
  test.each([
    ["simple", false, LIST, "a,b%2Cc"],
    ["simple", false, OBJECT, "B,1,G,x%20y"],
    ["simple", true, OBJECT, "B=1,G=x%20y"],
    ["label", false, LIST, ".a,b%2Cc"],
    ["label", true, OBJECT, ".B=1.G=x%20y"],
    ["matrix", false, LIST, ";v=a,b%2Cc"],
    ["matrix", true, LIST, ";v=a;v=b%2Cc"],
    ["matrix", true, OBJECT, ";B=1;G=x%20y"],
    ["simple", false, "%2e%2e\\", "%252e%252e%5C"],
  ])("path %s, explode %s, of %j", (style, explode, v, text) => {
    expect(sent({ parameters: [{ name: "v", in: "path", style, explode }] }, { v }, { path: "/{v}" }).url).toBe(
      `/${text}`,
    );
  });

  test.each([
    [{}, LIST, "?v=a&v=b%2Cc"],
    [{}, OBJECT, "?B=1&G=x%20y"],
    [{}, false, "?v=false"],
    [{}, "", "?v="],
    [{ explode: false }, LIST, "?v=a,b%2Cc"],
    [{ explode: false }, OBJECT, "?v=B,1,G,x%20y"],
    [{ style: "spaceDelimited" }, LIST, "?v=a%20b%2Cc"],
    [{ style: "pipeDelimited" }, LIST, "?v=a%7Cb%2Cc"],
    [{ style: "deepObject" }, { a: { b: 1 } }, "?v%5Ba%5D%5Bb%5D=1"],
    [{ allowReserved: true }, "a/b:c&d=#", "?v=a/b:c%26d%3D%23"],
    [{ content: { "application/json": {} } }, { a: 1 }, "?v=%7B%22a%22%3A1%7D"],
  ])("query %j of %j", (how, v, text) => {
    expect(sent({ parameters: [{ name: "v", in: "query", ...how }] }, { v }).url).toBe(`/x${text}`);
  });

  test.each([
    [undefined, "v=a,b"],
    ["multi", "v=a&v=b"],
    ["ssv", "v=a%20b"],
    ["tsv", "v=a%09b"],
    ["pipes", "v=a%7Cb"],
  ])("Swagger's collectionFormat %s, in a query and in a form", (collectionFormat, text) => {
    const list = { name: "v", type: "array", items: { type: "string" }, collectionFormat };
    const via = (place: string) =>
      sent({ parameters: [{ ...list, in: place }] }, { v: ["a", "b"] }, { root: { swagger: "2.0" } });
    expect([via("query").url, via("formData").body]).toEqual([`/x?${text}`, text]);
  });
});

describe("values stay values", () => {
  test.each([
    [{}, null, "v: is null"],
    [{ explode: false }, [], "v: is an empty list"],
    [{ style: "deepObject" }, { a: { b: [] } }, "v.a.b: is an empty list"],
    [{ style: "deepObject" }, { "a][b": 1 }, "holds a bracket"],
    [{ style: "spaceDelimited" }, ["a b"], 'holds " "'],
    [{ style: "pipeDelimited" }, ["a|b"], 'holds "|"'],
    [{ explode: false, allowReserved: true }, LIST, 'holds ","'],
    [{ in: "path", style: "matrix" }, null, "v: is null"],
    [{ in: "path", style: "label", explode: true }, [1.5], 'holds "."'],
  ])("%j cannot carry %j", (how, v, problem) => {
    const path = how.in ? "/{v}" : "/x";
    expect(() => sent({ parameters: [{ name: "v", in: "query", ...how }] }, { v }, { path })).toThrow(problem);
  });

  test("two values cannot make a dot segment together", () => {
    expect(() => sent({}, { a: ".", b: "." }, { path: "/{a}{b}" })).toThrow('cannot be "." or ".."');
  });

  test.each(["owner", "key", "_method"])("an exploded object cannot set %s", (name) => {
    const parameters = ["owner", "filter"].map((each) => ({ name: each, in: "query" }));
    const root = {
      openapi: "3.1.0",
      components: { securitySchemes: { k: { type: "apiKey", in: "query", name: "key" } } },
    };
    expect(() => sent({ parameters }, { filter: { [name]: "x" } }, { root })).toThrow(`may not set "${name}"`);
  });

  test("a free-form body takes further fields, but no declared one under another name", () => {
    expect(sent(withBody({ type: "object" }), { id: "p", body_id: 1, z: 2 }, { path: "/{id}" }).body).toBe(
      '{"id":1,"z":2}',
    );
    const declared = withBody({ properties: { id: {} }, additionalProperties: true });
    expect(() => sent(declared, { path_id: "p", id: 1 }, { path: "/{id}" })).toThrow("is given as body_id");
  });

  test("digits become a number only where nothing but an integer is meant", () => {
    const [wide, digits] = [{ type: "integer", format: "int64" }, "9007199254740993"];
    const properties = { a: wide, b: { type: "string" }, c: { oneOf: [wide, { type: "string" }] } };
    expect(sent(withBody({ properties }), { a: digits, b: digits, c: digits }).body).toBe(
      `{"a":${digits},"b":"${digits}","c":"${digits}"}`,
    );
  });

  test.each(["application/json", "multipart/form-data"])("the order of keys changes nothing in %s", (type) => {
    const [one, other] = [
      withBody({ properties: { a: {}, b: {} } }, type),
      withBody({ properties: { b: {}, a: {} } }, type),
    ];
    expect(sent(one, { a: { x: 1, y: 2 }, b: 3 })).toEqual(sent(other, { b: 3, a: { y: 2, x: 1 } }));
  });

  test("text and bytes go as they are, and a body that may be left out is", () => {
    expect(sent(withBody({}, "text/csv"), { body: "a,b" })).toMatchObject({
      headers: { "content-type": "text/csv; charset=utf-8" },
      body: "a,b",
    });
    expect(sent(withBody({}, "image/*"), { body: { base64: "AP8=" } }).body).toEqual({ bytes: 2 });
    expect(() => sent(withBody({}, "image/*"), { body: { base64: "", contentType: "a/b\r\nX: 1" } })).toThrow(
      "media type",
    );
    expect(sent(withBody({ properties: { a: {} } }), {})).not.toHaveProperty("body");
  });
});

test("a stored definition that offers a reserved header does not send it", () => {
  const parameters = ["x-old", "x-kept"].map((name) => ({ name, in: "header" }));
  const document = { openapi: "3.0.3", paths: { "/x": { get: { parameters } } } };
  const [command] = specOf(parseDocument(JSON.stringify(document))).definitions.commands;
  const stored = JSON.parse(JSON.stringify(command).replaceAll("x-old", "traceparent"));
  const { headers } = openApiDriver.preview("http://127.0.0.1", stored, { traceparent: "a", "x-kept": "b" });
  expect([headers.traceparent, headers["x-kept"]]).toEqual([undefined, "b"]);
});

test.each([
  ["/search(q='{q}')", "/search(q='a%27%27s')"],
  ["/f(a='x',b='pre {q}')", "/f(a='x',b='pre%20a%27%27s')"],
  ["/f(a='x',b={q},c='y')", "/f(a='x',b=a%27s,c='y')"],
  ["/it's-{q}", "/it's-a%27s"],
  ["/{q}", "/a%27s"],
])("an apostrophe is doubled only inside a quoted string: %s", (path, url) => {
  expect(sent({}, { q: "a's" }, { path }).url).toBe(url);
});

describe("a body fits its media type", () => {
  test.each([
    [{ contentType: "application/json" }, { a: [] }, 'v={"a":[]}'],
    [{ contentType: "application/json" }, [1, 2], "v=[1,2]"],
    [{}, { a: 1 }, 'v={"a":1}'],
    [{}, [1, 2], "v=1&v=2"],
    [{ explode: true }, { a: 1 }, "a=1"],
    [{ style: "deepObject" }, { a: 1 }, "v[a]=1"],
  ])("a form's field with the encoding %j, of %j", (encoding, v, text) => {
    const media = { schema: { properties: { v: {} } }, encoding: { v: encoding } };
    const { body } = sent({ requestBody: { content: { "application/x-www-form-urlencoded": media } } }, { v });
    expect(decodeURIComponent(body)).toBe(text);
  });

  test.each([
    [{ type: "object" }, { a: 1 }, "application/merge-patch+json"],
    [{ type: "array" }, { body: [] }, "application/json-patch+json"],
  ])("a patch that is described as %j", (schema, input, type) => {
    const content = { "application/json-patch+json": { schema }, "application/merge-patch+json": { schema } };
    const [accepted] = specOf({ paths: { "/x": { patch: { requestBody: { content } } } } }).definitions.commands;
    const command = openApiDriver.adapt(accepted, { credential: null });
    expect(openApiDriver.preview("http://127.0.0.1", command, input).headers["content-type"]).toBe(type);
  });
});

test.each([
  [{ name: "token", in: "header" }, []],
  [{ name: "token", in: "query", description: "Authentication token. Requires scope: `read`" }, []],
  [{ name: "X-Shop", in: "header" }, []],
  [{ name: "token", in: "query", description: "The invitation to look up." }, ["token"]],
  [{ name: "pageToken", in: "query" }, ["pageToken"]],
])("with a stored credential, %j leaves %j required", (parameter, required) => {
  const parameters = [{ ...parameter, required: true }];
  const [accepted] = specOf({ paths: { "/x": { get: { parameters } } } }).definitions.commands;
  const requiredWith = (credential) => openApiDriver.adapt(accepted, { credential }).inputSchema.required;
  expect(requiredWith({ type: "header", name: "x-shop" })).toEqual(required);
  expect(requiredWith(null)).toEqual([parameter.name]);
});
