// biome-ignore-all lint/suspicious/noThenProperty: a branch's steps are under `then`
import { beforeAll, describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { textOf } from "../support/members/hosts.ts";
import { motionsOf } from "../support/motions/motions.ts";
import { useGateway } from "../support/product/gateway.ts";
import { said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const { command, enable, start, reaches } = motionsOf(gateway);
const put = (path: string, body) => gateway.tenant.admin.api("PUT", path, body);
const yamlOf = (steps, rest = {}) => stringify({ name: "draft", title: "Draft", trigger: "manual", steps, ...rest });
const LIST = { id: "list", run: "db_list" };
const ROWS = "parseJson(steps.list.content[0].text).rows";

beforeAll(async () => {
  for (const kit of ["motions", "tracker"]) await put(`/kits/${kit}`, { enabled: true });
  const errors = {
    "select nmae from customers": 'column "nmae" does not exist',
    "select c::text::int from customers c": 'invalid input syntax for type integer: "(Ada,078-05-1120)"',
  };
  const tools = {
    list: { run: () => said('{"rows": [{"id": 12345678901234567890, "n": 1, "note": "x"}, {"id": 2, "n": 2}]}') },
    prose: { run: () => said("Two rows") },
    ask: {
      inputSchema: { type: "object", properties: { sql: { type: "string" } } },
      run: ({ sql }) => (errors[sql] ? { ...said(errors[sql]), isError: true } : said("the customers table")),
    },
  };
  const { url } = await gateway.upstream({ tools });
  await gateway.register("db", { kind: "mcp", url, effects: { "*": "read" } });
});

it("parses JSON that a tool gives as text, and rounds no id", async () => {
  await enable({
    name: "parse",
    steps: [LIST, { id: "a", map: ROWS, to: "= [item.id, item.n + 1]" }],
    output: "= steps.a",
  });
  expect((await reaches(await start("parse"), "done")).output).toEqual([
    ["12345678901234567890", 2],
    [2, 3],
  ]);
});

describe("a path into a result", () => {
  const problemsOf = async (steps, rest?) =>
    (await gateway.tenant.author.api("POST", "/motions/validation", { source: yamlOf([LIST, ...steps], rest) })).body
      .problems;
  const issue = (title: string) => ({ id: "issue", run: "create_issue", with: { title } });
  const none = { id: "none", filter: ROWS, where: "item.n > 5" };
  const poll = {
    run: "db_list",
    everySeconds: 600,
    start: 0,
    items: "parseJson(result.content[0].text).rows",
    cursor: "items[0].id",
  };

  it.each([
    ["beside a trigger's data", "has no nn", [issue(`= trigger.input.x + ${ROWS}[0].nn`)]],
    ["in a branch that is not taken", "has no nn", [{ id: "a", if: "false", then: [issue(`= ${ROWS}[0].nn`)] }]],
    [
      "in a loop with no turn",
      "has no nn",
      [none, { id: "a", each: "steps.none", max: 5, steps: [issue("= item.nn")] }],
    ],
    ["in a macro", "has no nn", [none], { output: "= steps.none.map(row, row.nn)" }],
    ["into text", "parseJson()", [issue("= trigger.input.x + steps.list.content[0].text.rows")]],
    ["into prose", "is not JSON", [{ id: "a", run: "db_prose" }], { output: "= parseJson(steps.a.content[0].text)" }],
    ["in a poll's cursor", "has no nn", [], { trigger: { poll: { ...poll, cursor: "items[0].nn" } } }],
    ["into a poll's items", "has no nn", [issue("= trigger.items[0].nn")], { trigger: { poll } }],
  ])("fails validation when it is wrong %s", async (_, words, steps, rest) => {
    expect(await problemsOf(steps, rest)).toMatchObject([{ rule: "preview", message: expect.stringContaining(words) }]);
  });

  it("passes when some record has the field, or has() tests it", async () => {
    const steps = [issue("= item.note + (has(item.rare) ? item.rare : '')")];
    expect(await problemsOf([none, { id: "a", each: "steps.none", max: 5, steps }], { trigger: { poll } })).toEqual([]);
  });
});

it("checks each condition that a service may have dropped", async () => {
  const result = [
    { sys_id: "a", priority: "1", state: "3", short_description: "" },
    { sys_id: "b", priority: "5", state: "1", short_description: "Printer" },
  ];
  const records = [{ Id: "001000000000001AAA" }, { Id: "001000000000002AAA" }];
  const { url } = await gateway.service({
    "/api/now/table/incident": () => ({ body: { result } }),
    "/services/data/v63.0/query": () => ({ body: { records, done: true } }),
  });
  for (const preset of ["servicenow", "salesforce"]) {
    const { spec } = await gateway.tenant.admin.get(`/mappings/presets/${preset}`);
    await gateway.register(preset, { kind: "openapi", spec, baseUrl: url });
    await put(`/mappings/${preset}`, { preset });
  }
  const found = async (name, [field, op, value]) =>
    (await command(name, { fields: ["id"], where: [{ field, op, value }] })).records;
  for (const condition of [
    ["priority", "lte", 1],
    ["state", "eq", "on_hold"],
    ["state", "in", ["3"]],
    ["title", "eq", ""],
  ])
    expect(await found("servicenow_find_incident", condition), String(condition)).toEqual([{ id: "a" }]);
  expect(await found("salesforce_find_account", ["id", "eq", "001000000000001"])).toEqual([{ id: records[0].Id }]);
});

describe("OpenAI's models", () => {
  const compose = async (routes) => {
    const service = await gateway.service(routes);
    await put("/model", { provider: "openai", model: "gpt-5", baseUrl: service.url, apiKey: "key-1" });
    const { body } = await gateway.tenant.author.api("POST", "/motions/composition", { description: "x" });
    return { body, sent: service.requests.map(({ text }) => JSON.parse(text)) };
  };
  const source = yamlOf([LIST]);
  const call = { name: "validate_motion", arguments: JSON.stringify({ source }) };
  const usage = { input_tokens: 1, output_tokens: 900, output_tokens_details: { reasoning_tokens: 900 } };

  it("get tools by the Responses API, with room to think, or as much as they take", async () => {
    const { body, sent } = await compose({
      "/responses": ({ text }) =>
        JSON.parse(text).max_output_tokens > 16_384
          ? { status: 400, body: { error: { message: "max_output_tokens is too large" } } }
          : { body: { created_at: 1, output: [{ type: "function_call", id: "f", call_id: "c", ...call }], usage } },
    });
    expect(body).toMatchObject({ source, valid: true });
    expect(sent.map((one) => [one.max_output_tokens, one.store])).toEqual([
      [32_000, false],
      [8_192, false],
    ]);
  });

  it("are reached through a proxy that has only Chat Completions", async () => {
    const message = { role: "assistant", tool_calls: [{ id: "c", type: "function", function: call }] };
    const { body } = await compose({
      "/responses": () => ({ status: 404, body: {} }),
      "/chat/completions": () => ({ body: { choices: [{ index: 0, message, finish_reason: "tool_calls" }] } }),
    });
    expect(body).toMatchObject({ source, valid: true });
  });

  it.each([
    [
      { status: 429, body: { error: { message: "key-1", code: "insufficient_quota" } } },
      "429 and the code insufficient_quota.",
    ],
    [
      { body: { created_at: 1, output: [], incomplete_details: { reason: "max_output_tokens" }, usage } },
      "length, after 900 tokens of reasoning.",
    ],
  ])("have their failure explained (%#)", async (answer, words) => {
    const { body } = await compose({ "/responses": () => answer });
    expect(body.detail).toContain(words);
    expect(body.detail).not.toContain("key-1");
  });
});

it("warns of a hidden field under a free-form query, and shows a typo's words but no data", async () => {
  const save = async (commands) => {
    const rules = [
      { name: "all", access: "allow" },
      { name: "private", commands, hideFields: ["ssn"] },
    ];
    return (await put("/providers/db/policy", { rules })).body.warnings;
  };
  expect(await save(["db_list"])).toEqual([]);
  expect(await save(["*"])).toEqual([expect.stringMatching(/"private".*db_ask \(sql\)/)]);
  const host = await gateway.tenant.author.host();
  const ask = async (sql) => textOf(await host.callTool({ name: "db_ask", arguments: { sql } }));
  expect(await ask("select nmae from customers")).toContain('column "nmae" does not exist');
  expect(await ask("select c::text::int from customers c")).toContain('invalid input syntax for type …)"');
  expect(await ask("select 1 from customers")).not.toContain("customers");
});
