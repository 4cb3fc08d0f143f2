import { readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { githubDescription, INSTALL_TIMEOUT_MS } from "../../support/conformance/outside-tools.ts";
import { refusalOf, textOf } from "../../support/members/hosts.ts";
import { healthDuring } from "../../support/product/health.ts";
import { useProduct } from "../../support/product/product.ts";
import { startHttpService } from "../../support/upstreams/http-service.ts";

const SHOP = new URL("../../support/upstreams/shop.yaml", import.meta.url);
const product = useProduct();
let service, admin, reviewer;

const register = (name: string, provider: object) =>
  admin.api("PUT", `/providers/${name}`, { kind: "openapi", ...provider });
const run = (name: string, input = {}) => admin.api("POST", `/commands/${name}`, input);
const last = () => service.requests.at(-1);

async function mustRegister(name: string, provider: object) {
  const { status, body } = await register(name, provider);
  expect(status, JSON.stringify(body)).toBeLessThan(300);
}

async function output(name: string, input = {}) {
  const { status, body } = await run(name, input);
  expect(status, JSON.stringify(body)).toBe(200);
  return body;
}

async function approve(name: string, input: object) {
  const sent = service.requests.length;
  const { body } = await run(name, input);
  expect(body.code).toBe("approval_required");
  expect((await reviewer.decide(body.approvalId, "approve")).status).toBeLessThan(300);
  expect(service.requests).toHaveLength(sent);
  return body.approvalId;
}

beforeAll(async () => {
  service = await startHttpService();
  ({ admin, reviewer } = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } }));
  const spec = readFileSync(SHOP, "utf8").replace("0000", new URL(service.url).port);
  const effects = { shop_replace_order: "write", shop_import_orders: "write", shop_add_note: "write" };
  await mustRegister("shop", { spec, effects });
});
afterAll(() => service.stop());

describe("reading a description", () => {
  test("each usable operation is a command, and the one that is not is reported", async () => {
    const { items } = await admin.get("/commands?limit=200");
    const shop = items.filter(({ name }) => name.startsWith("shop_")).map(({ name, effect }) => [name, effect]);
    expect(Object.fromEntries(shop)).toEqual({
      shop_list_orders: "read",
      shop_get_order: "read",
      shop_list_get_events: "read",
      shop_list_get_stock: "read",
      shop_import_orders: "write",
      shop_replace_order: "write",
      shop_add_note: "write",
      shop_add_scan: "consequential",
      shop_delete_orders_by_id: "consequential",
    });
    expect((await admin.get("/providers/shop")).skipped).toEqual([
      { key: "broken", reason: 'The $ref "#/components/parameters/Missing" points at nothing.' },
    ]);
  });

  test("Swagger 2.0 loads by URL, and a base URL replaces its host and path", async () => {
    const parameters = [
      { name: "id", in: "path", type: "integer", required: true },
      { name: "with", in: "query", type: "array", items: { type: "string" } },
    ];
    const paths = { "/pets/{id}": { get: { operationId: "getPet", parameters } } };
    service.routes["/swagger.json"] = () => ({
      body: { swagger: "2.0", host: "127.0.0.1:1", basePath: "/old", paths },
    });
    await mustRegister("pets", { spec: `${service.url}/swagger.json`, baseUrl: `${service.url}/zoo/v1/` });
    await output("pets_get_pet", { id: 7, with: ["owner", "vet"] });
    expect(last().url).toBe("/zoo/v1/pets/7?with=owner,vet");
  });

  test("a $ref to a file or to another address is not followed", async () => {
    const post = ($ref: string) => ({
      post: { requestBody: { content: { "application/json": { schema: { $ref } } } } },
    });
    const paths = {
      "/far": post(`${service.url}/schema.json`),
      "/file": post(`${SHOP.href}#/components/schemas/Record`),
      "/near": { get: {} },
    };
    await mustRegister("refs", { spec: { openapi: "3.1.0", paths }, baseUrl: service.url });
    const reason = expect.stringContaining("points outside the document");
    expect((await admin.get("/providers/refs")).skipped).toEqual([
      { key: "post_far", reason },
      { key: "post_file", reason },
    ]);
    expect(service.requestsTo("/schema.json")).toEqual([]);
    expect(await output("refs_get_near")).toEqual({ status: 200, body: { ok: true } });
  });

  test("a description that cannot be read is refused with the cause", async () => {
    const { status, body } = await register("bad", { spec: "openapi: 3.0.0\npaths: [\n", baseUrl: service.url });
    expect([status, body.detail]).toEqual([400, expect.stringMatching(/not valid YAML.*line 3/)]);
  });
});

describe("what is sent", () => {
  test("a path, query and body field of one name each reach their own place", async () => {
    const parts = [{ id: "9007199254740993", item: "lid", note: null }];
    await output("shop_replace_order", { path_id: "p", query_id: "q", body_id: "3", item: "jar", parts });
    expect(last()).toMatchObject({
      method: "PUT",
      url: "/v2/orders/p?id=q",
      text: '{"id":3,"item":"jar","parts":[{"id":9007199254740993,"item":"lid","note":null}]}',
    });
    const { body } = await run("shop_replace_order", { path_id: "p", item: "jar", parts: [{ parts: [] }] });
    expect(body.detail).toContain("parts.0.item: is required");
  });

  test("styles, a list as the body, and a form", async () => {
    await output("shop_list_orders", { tags: ["a", "b"], filter: { state: "open" } });
    expect([...last().query]).toEqual([
      ["tags", "a|b"],
      ["filter[state]", "open"],
    ]);
    await output("shop_import_orders", { body: [{ item: "jar" }] });
    expect(last().text).toBe('[{"item":"jar"}]');
    await output("shop_add_note", { text: "a&b=c" });
    expect([last().headers["content-type"], last().text]).toEqual([
      "application/x-www-form-urlencoded",
      "text=a%26b%3Dc",
    ]);
  });

  test("a multipart POST waits for a reviewer, then goes once with its approval as the key", async () => {
    const input = { text: "one\ntwo", scan: { base64: "AP8=", filename: "a.png", contentType: "image/png" } };
    const approvalId = await approve("shop_add_scan", input);
    await output("shop_add_scan", input);
    await output("shop_add_scan", input);
    const [{ bytes, headers }, ...others] = service.requestsTo("/v2/scans");
    expect([headers["idempotency-key"], others]).toEqual([approvalId, []]);
    const form = await new Response(bytes, { headers: { "content-type": headers["content-type"] } }).formData();
    expect(form.get("text")).toBe("one\ntwo");
    expect(form.get("scan")).toMatchObject({ name: "a.png", type: "image/png" });
    expect([...new Uint8Array(await form.get("scan").arrayBuffer())]).toEqual([0, 255]);
  });

  test("a value stays a value, or is refused before any reviewer is asked", async () => {
    await output("shop_get_order", { id: "../a/b?c#d" });
    expect(last().url).toBe("/v2/orders/..%2Fa%2Fb%3Fc%23d");
    const sent = service.requests.length;
    for (const id of ["..", ".", ""]) {
      expect((await run("shop_delete_orders_by_id", { id })).body.code).toBe("invalid_input");
    }
    for (const header of [{ "X-Note": "a\r\nX-Admin: 1" }, { Authorization: "x" }, { "X-Shop-Key": "x" }]) {
      expect((await run("shop_get_order", { id: "1", ...header })).body.code).toBe("invalid_input");
    }
    expect(service.requests).toHaveLength(sent);
  });
});

describe("what comes back", () => {
  const typed = (type: string, body) => ({ headers: { "content-type": type }, body });

  test.each([
    ["nothing", { status: 204 }, null],
    ["text", typed("text/plain; charset=windows-1252", Buffer.from([0x80, 0x35])), "€5"],
    ["bytes", typed("image/png", Buffer.from([0, 255])), { contentType: "image/png", base64: "AP8=" }],
    ["unexpected", { body: ["not", "an", "order"] }, ["not", "an", "order"]],
    ["broken", { body: '{"id":' }, '{"id":'],
    ["big", { body: '{"id":9007199254740993,"n":1.5}' }, { id: "9007199254740993", n: 1.5 }],
  ])("%s", async (id, answer, body) => {
    service.routes[`/v2/orders/${id}`] = () => answer;
    const result = await (await admin.host()).callTool({ name: "shop_get_order", arguments: { id } });
    expect(result.structuredContent).toEqual({ status: answer.status ?? 200, body });
  });

  test("a 4xx is an error that holds the service's words", async () => {
    service.routes["/v2/orders/gone"] = () => ({ status: 404, body: { message: "No such order" } });
    const result = await (await admin.host()).callTool({ name: "shop_get_order", arguments: { id: "gone" } });
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining("No such order")]);
  });

  test("only a read is retried, and a 429 spends an approval", async () => {
    const path = "/v2/orders/busy";
    const busy = { status: 429, headers: { "retry-after": "0" } };
    const answers = [busy, { body: "1" }, busy, { status: 204 }];
    service.routes[path] = () => answers.shift();
    expect(await output("shop_get_order", { id: "busy" })).toEqual({ status: 200, body: 1 });

    await approve("shop_delete_orders_by_id", { id: "busy" });
    const limited = await run("shop_delete_orders_by_id", { id: "busy" });
    expect([limited.body.result.status, limited.body.result.retryAfter, answers.length]).toEqual([429, 0, 1]);
    await approve("shop_delete_orders_by_id", { id: "busy" });
    expect(await output("shop_delete_orders_by_id", { id: "busy" })).toEqual({ status: 204, body: null });
  });

  test("after a 5xx, a consequential call's outcome is unknown and it is not sent again", async () => {
    service.routes["/v2/orders/down"] = () => ({ status: 503, headers: { "retry-after": "0" } });
    await approve("shop_delete_orders_by_id", { id: "down" });
    for (const _ of [1, 2])
      expect((await run("shop_delete_orders_by_id", { id: "down" })).body.code).toBe("outcome_unknown");
    expect(service.requestsTo("/v2/orders/down")).toHaveLength(1);
  });

  test.each([
    [
      "shop_list_orders",
      "/v2/orders",
      { page: 2 },
      { body: [1], headers: { link: '</v2/orders?page=2>; rel="next"' } },
      { body: [2], headers: { link: '</v2/orders?page=1>; rel="prev"' } },
    ],
    [
      "shop_list_get_events",
      "/v2/events",
      { cursor: "c/2" },
      { body: { items: [1], next_cursor: "c/2" } },
      { body: { items: [2], next_cursor: null } },
    ],
    [
      "shop_list_get_stock",
      "/v2/stock",
      { offset: 1 },
      { body: { items: [1], total: 2 } },
      { body: { items: [2], total: 2 } },
    ],
  ])("%s gives the input for its next page, until the last", async (name, path, next, first, second) => {
    service.routes[path] = ({ query }) => (query.size === 0 ? first : second);
    expect(await output(name)).toEqual({ status: 200, body: first.body, next });
    expect(await output(name, next)).toEqual({ status: 200, body: second.body });
  });
});

describe("GitHub's description", () => {
  const GENERIC = [
    "search_commands",
    "describe_command",
    "run_read_command",
    "run_write_command",
    "run_consequential_command",
  ];
  let description: string;
  beforeAll(async () => {
    description = await githubDescription();
  }, INSTALL_TIMEOUT_MS);

  test("loads whole, by URL and inline, while other requests are answered, and leaves the tool list small", async () => {
    const host = await admin.host();
    const builtIn = (await host.listTools()).tools
      .map(({ name }) => name)
      .filter((name) => !/^(shop|pets|refs)_/.test(name));
    service.routes["/github.json"] = () => ({ body: description });
    const pinned = ["github_issues_create"];
    for (const [name, given] of [
      ["github", { spec: `${service.url}/github.json`, pinned }],
      ["inline", { spec: JSON.parse(description) }],
    ]) {
      const { delays } = await healthDuring(product.origin, mustRegister(name, { ...given, baseUrl: service.url }));
      expect(delays.length).toBeGreaterThan(50);
      const { commandCount, skipped } = await admin.get(`/providers/${name}`);
      expect([commandCount, skipped]).toEqual([1234, []]);
    }

    const { tools } = await (await admin.host()).listTools();
    expect(tools.map(({ name }) => name).sort()).toEqual([...new Set([...builtIn, ...pinned, ...GENERIC])].sort());
    expect(countTokens(JSON.stringify(tools.filter(({ name }) => GENERIC.includes(name))))).toBeLessThan(1000);

    const call = (name: string, args: object) => host.callTool({ name, arguments: args });
    expect(textOf(await call("search_commands", { query: "turn off a workflow" }))).toContain(
      "github_actions_disable_workflow",
    );
    const input = { owner: "acme", repo: "shop" };
    await call("run_read_command", { name: "github_repos_get", input });
    expect(refusalOf(await call("run_read_command", { name: "github_repos_delete", input })).code).toBe(
      "invalid_input",
    );
    expect(service.requestsTo("/repos/acme/shop").map(({ method }) => method)).toEqual(["GET"]);
  });
});
