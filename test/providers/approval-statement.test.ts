import { createHash } from "node:crypto";
import { decodeJwt } from "jose";
import { expect, it } from "vitest";
import { approvalChecker, httpInput, toolInput } from "../../examples/check-approval.mjs";
import { LEGACY, MODERN } from "../support/members/hosts.ts";
import { callApi } from "../support/members/person.ts";
import { BANK, useGateway } from "../support/product/gateway.ts";
import { form, SSE, said } from "../support/upstreams/mcp-upstream.ts";

const HEADER = "countersign-approval";
const gateway = useGateway();
const { product } = gateway;
const run = (command, input = {}) => gateway.tenant.author.api("POST", `/commands/${command}`, input);
const checkerFor = (audience) => approvalChecker({ issuer: product.origin, tenantId: gateway.tenant.id, audience });
const echo = { run: (_, { headers }) => said(JSON.stringify(headers)) };

it.each([MODERN, LEGACY, SSE])("goes with an approved call to a server of %s, and with nothing else", async (era) => {
  const { author, reviewer, id, slug } = gateway.tenant;
  const name = `v${era.slice(0, 4)}`;
  const upstream = await gateway.upstream({ era, tools: { pay: echo, note: echo, look: echo } });
  const settings = { effects: { note: "write", look: "read" }, names: { pay: `${name}_send` } };
  await gateway.register(name, { kind: "mcp", url: upstream.url, ...settings });
  const input = { to: "é", amount: 1.5 };
  const request = await gateway.approved(`${name}_send`, input);
  const answers = [await run(`${name}_send`, input), await run(`${name}_note`), await run(`${name}_look`)];
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);

  const [{ headers, params }, ...others] = upstream.received.filter((one) => one.headers[HEADER]);
  expect(others).toEqual([]);
  const check = checkerFor(upstream.url);
  await expect(check(headers, "pay", toolInput({ ...input, amount: 2 }))).rejects.toThrow("Another call");
  const claims = await check(headers, params.name, toolInput(params.arguments));
  expect(claims).toEqual({
    ...{ iss: product.origin, aud: upstream.url, sub: await author.id(), iat: claims.iat, exp: claims.iat + 60 },
    ...{ tenant: { id, slug }, request, tool: "pay", input: claims.input },
    approvers: [{ id: await reviewer.id(), email: reviewer.email }],
  });
  await expect(check(headers, params.name, toolInput(params.arguments))).rejects.toThrow("spent");

  expect(JSON.parse(answers[0].body.content[0].text)[HEADER]).toBe("[secret]");
  const kept = [await reviewer.get(`/approvals/${request}`), ...product.replicas.map((replica) => replica.log())];
  expect(JSON.stringify(kept)).not.toContain(headers[HEADER]);
  expect((await callApi(product.origin, headers[HEADER], "GET", "/me")).status).toBe(401);
});

it("covers a long integer's digits, and is signed afresh for each round of a call", async () => {
  const inputSchema = { type: "object", properties: { id: { type: "integer" } } };
  const close = { inputSchema, run: (_, call) => call.ask({ sure: form("Sure?") }).then(() => said("closed")) };
  const upstream = await gateway.upstream({ tools: { close } });
  await gateway.register("asks", { kind: "mcp", url: upstream.url });
  const request = await gateway.approved("asks_close", { id: "9007199254740993" });
  expect((await run("asks_close", { id: "9007199254740993" })).status).toBe(200);

  const statements = upstream.calls("close").map(({ headers }) => headers[HEADER]);
  const input = createHash("sha256").update('{"id":9007199254740993}').digest("hex");
  expect(new Set(statements).size).toBe(2);
  expect(statements.map(decodeJwt)).toMatchObject([
    { request, input },
    { request, input },
  ]);
});

it("covers an operation's method, body, and path below the base URL with its key", async () => {
  const bank = await gateway.service({ "/v1/payments": ({ headers }) => ({ body: headers }) });
  const credential = { type: "keys", keys: [{ in: "query", name: "key", value: "a secret key" }] };
  const { url } = await gateway.register("bank", {
    kind: "openapi",
    spec: BANK,
    baseUrl: `${bank.url}/v1`,
    credential,
  });
  await gateway.approved("bank_pay", { amount: 5 });
  expect((await run("bank_pay", { amount: 5 })).body.body[HEADER]).toBe("[secret]");
  await run("bank_people");

  const [sent, ...others] = bank.requests.filter(({ headers }) => headers[HEADER]);
  expect([others, sent.url]).toEqual([[], expect.stringMatching(/^\/v1\/payments\?key=/)]);
  await checkerFor(url)(sent.headers, "pay", httpInput(sent.method, sent.url.slice("/v1".length), sent.bytes));
});

it("cannot be set by a credential or an argument", async () => {
  const bank = await gateway.service();
  const parameters = [{ name: "Countersign-Approval", in: "header", schema: { type: "string" } }];
  const spec = { ...BANK, paths: { "/echo": { get: { operationId: "echo", parameters } } } };
  const registration = { kind: "openapi", spec, baseUrl: bank.url };
  for (const name of ["Countersign-Approval", "countersign_approval"]) {
    const credential = { type: "header", name, value: "made up" };
    const { body } = await gateway.tenant.admin.api("PUT", "/providers/open", { ...registration, credential });
    expect(JSON.stringify(body)).toContain("Countersign sets itself");
  }
  await gateway.register("open", registration);
  await run("open_echo", { "Countersign-Approval": "made up" });
  expect((await run("open_echo")).status).toBe(200);
  expect(bank.requests.filter(({ headers }) => headers[HEADER])).toEqual([]);
});
