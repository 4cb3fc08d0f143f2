import { beforeAll, expect, it } from "vitest";
import { LEGACY, textOf } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
const list = { type: "array", items: { type: "string", nullable: true } };
const properties = {
  ts: { type: "number" },
  roles: list,
  assignee: { type: "string" },
  note: { type: "string", nullable: true },
  meta: { type: "object", properties: { tag: { type: "string" } } },
};
const taking = (operationId, type) => ({
  post: { operationId, requestBody: { content: { [type]: { schema: { type: "object", properties } } } } },
});
const parameters = (place) => Object.entries(properties).map(([name, schema]) => ({ name, in: place, schema }));
const paths = {
  "/json": taking("json", "application/json"),
  "/patch": taking("patch", "application/merge-patch+json"),
  "/form": taking("form", "application/x-www-form-urlencoded"),
  "/parts": taking("parts", "multipart/form-data"),
  "/query": {
    post: { operationId: "query", parameters: parameters("query") },
    get: { operationId: "find", parameters: parameters("query") },
  },
  "/header": { post: { operationId: "header", parameters: parameters("header") } },
};
let service;

beforeAll(async () => {
  service = await gateway.service();
  const rules = [{ name: "all", access: "allow", approvalWhen: "has(input.ts) && input.ts == 13.5" }];
  const settings = { effects: { "*": "write", find: "read" }, policy: { rules } };
  await gateway.register("desk", {
    kind: "openapi",
    spec: { openapi: "3.0.3", paths },
    baseUrl: service.url,
    ...settings,
  });
});

/** Sends JSON text as it is, and gives the answer with what reached the service. */
async function call(operation, text, suffix = "") {
  const before = service.requests.length;
  const { body } = await gateway.tenant.author.api("POST", `/commands/desk_${operation}${suffix}`, Buffer.from(text), {
    headers: { "content-type": "application/json" },
  });
  return { body, received: service.requests.slice(before) };
}

it.each([
  ["patch", '{"assignee":null,"meta":{"tag":null}}', "/patch", '{"assignee":null,"meta":{"tag":null}}'],
  ["json", '{"assignee":null,"note":null,"roles":[],"meta":{}}', "/json", '{"meta":{},"note":null,"roles":[]}'],
  ["json", '{"ts":"10.50"}', "/json", '{"ts":10.50}'],
  ["json", '{"ts":0.30000000000000004}', "/json", '{"ts":0.30000000000000004}'],
  ["form", '{"ts":"1790000000.120400","assignee":null}', "/form", "ts=1790000000.120400"],
  ["form", '{"meta":{}}', "/form", "meta=%7B%7D"],
  ["query", '{"ts":"1.10"}', "/query?ts=1.10", ""],
  ["find", '{"note":null,"assignee":null}', "/query", ""],
])("%s of %s arrives as it was given and previewed", async (operation, input, url, text) => {
  expect((await call(operation, input)).received).toMatchObject([{ url, text }]);
  const { request } = (await call(operation, input, "/dry-run")).body;
  expect([request.url, request.body ?? ""]).toEqual([service.url + url, text]);
});

it.each([
  ...["form", "parts", "query", "header"].flatMap((operation) => [
    [operation, '{"roles":[]}', "roles"],
    [operation, '{"roles":["a",null]}', "roles.1"],
    [operation, '{"note":null}', "note"],
  ]),
  ["query", '{"meta":{}}', "meta"],
  ["find", '{"meta":{"tags":[]}}', "meta.tags"],
  ["header", '{"roles":["a,b"]}', "roles"],
  ["header", '{"assignee":" a"}', "assignee"],
  ["patch", '{"assignee":null,"meta":{"tag":1}}', "meta.tag"],
  ["json", '{"ts":0.12345678901234567891}', "ts"],
  ["json", '{"ts":"0.12345678901234567891"}', "ts"],
  ["json", '{"meta":{"rates":[1,1e-400]}}', "meta.rates.1"],
  ["json", '{"meta":"{\\"rate\\":1.00000000000000000001}"}', "meta.rate"],
])("%s of %s is refused for %s, and nothing is sent", async (operation, input, field) => {
  expect(await call(operation, input)).toMatchObject({
    body: { code: "invalid_input", detail: expect.stringContaining(field) },
    received: [],
  });
});

it("judges a number by its value, however it is spelled", async () => {
  expect(await call("form", '{"ts":"13.50"}')).toMatchObject({ body: { code: "approval_required" }, received: [] });
});

it("tells a host's model of a number that would lose digits, in the tool's result", async () => {
  const { author } = gateway.tenant;
  const before = service.requests.length;
  const response = await fetch(author.mcpUrl(), {
    method: "POST",
    headers: {
      authorization: `Bearer ${await author.hostToken()}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": LEGACY,
    },
    body: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"desk_json","arguments":{"ts":1.00000000000000000001}}}',
  });
  expect(textOf((await response.json()).result)).toContain("ts has more digits");
  expect(service.requests).toHaveLength(before);
});

it("still takes a description whose bounds no JSON number keeps", async () => {
  const spec = '{"openapi":"3.0.3","paths":{},"components":{"schemas":{"Id":{"maximum":9223372036854775807}}}}';
  const body = Buffer.from(`{"kind":"openapi","baseUrl":"${service.url}","spec":${spec}}`);
  const headers = { "content-type": "application/json" };
  expect((await gateway.tenant.admin.api("PUT", "/providers/wide", body, { headers })).status).toBe(200);
});
