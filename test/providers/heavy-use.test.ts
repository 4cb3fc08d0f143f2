import { describe, expect, it } from "vitest";
import { textOf } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { operator } from "../support/product/operator.ts";
import { costlyRule, rowsOf, specWith, trivialRules } from "../support/upstreams/heavy.ts";

const gateway = useGateway();
const ALL = { name: "all", access: "allow" };
const policy = (...rules) => ({ policy: { rules: [ALL, ...rules] } });
const run = (command, input = {}) => gateway.tenant.author.api("POST", `/commands/${command}`, input);

describe("costly rules", () => {
  it("share one time limit for a call", async () => {
    await gateway.bank("slow", {}, policy(costlyRule(1), { name: "cheap", require: "true" }));
    const asked = { command: "slow_people", input: {} };
    const { steps } = (await gateway.tenant.admin.api("POST", "/policy/explanation", asked)).body;
    const late = steps.filter(({ detail }) => detail.includes("the rules took more than 500 ms"));
    expect(late.map(({ rule }) => rule)).toEqual(["costly 1", "cheap"]);
  });

  it("take only the tenant's share of threads, and the operator sees that", async () => {
    const service = await gateway.bank("slower", {}, policy(costlyRule(1)));
    const base = gateway.product.replicas[0].url;
    const calls = [1, 2, 3, 4].map(() => gateway.tenant.author.api("POST", "/commands/slower_people", {}, { base }));
    for (const { body } of await Promise.all(calls)) expect(body).toMatchObject({ code: "policy_denied" });
    expect(service.requestsTo("/people")).toEqual([]);
    const use = async () =>
      (await operator(["tenants", "limits", gateway.tenant.slug], gateway.product.env)).limits.find(
        ({ name }) => name === "threads",
      );
    await expect.poll(use, { interval: 3_000 }).toMatchObject({ peak: 2, waited: expect.toSatisfy((n) => n > 0) });
  });
});

it("lists under 200 rules what each member may call, and follows a change of them", async () => {
  const { admin, author } = gateway.tenant;
  const { url } = await gateway.service();
  const own = { name: "own", who: "!('admin' in member.roles) && command.key.endsWith('5')", access: "deny" };
  await gateway.register("many", {
    kind: "openapi",
    spec: specWith(110),
    baseUrl: url,
    ...policy(...trivialRules(198), own),
  });
  const listed = async (member) =>
    (await member.get("/commands?provider=many")).items.map(({ name }) => Number(name.slice("many_op_".length)));
  expect(await listed(admin)).toEqual([0, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109]);
  expect(await listed(author)).toEqual([0, 100, 101, 102, 103, 104, 106, 107, 108, 109]);
  expect([(await run("many_op_104")).status, (await run("many_op_105")).body.rule]).toEqual([200, "own"]);
  await admin.api("PUT", "/providers/many/policy", { rules: [{ ...ALL, commands: ["many_op_7"] }] });
  expect(await listed(author)).toEqual([7]);
});

describe("a large answer", () => {
  const rows = rowsOf(1.5);
  const credential = { credential: { type: "header", name: "x-key", value: "the-secret-key" } };

  it("reaches a host once and whole, with no secret and no hidden field", async () => {
    const people = ({ headers }) => ({ body: { rows, echo: { [headers["x-key"]]: `is ${headers["x-key"]}` } } });
    await gateway.bank("big", { "/people": people }, credential);
    const host = await gateway.tenant.author.host();
    const call = () => host.callTool({ name: "run_read_command", arguments: { name: "big_people" } });
    const result = await call();
    const body = { rows, echo: { "[secret]": "is [secret]" } };
    expect(JSON.stringify(result.structuredContent) === JSON.stringify({ status: 200, body })).toBe(true);
    expect(textOf(result)).toMatch(/^This result is too large.*Person 100001/s);
    expect(textOf(result).length).toBeLessThan(25_000);
    expect(JSON.stringify((await run("big_people")).body.body) === JSON.stringify(body)).toBe(true);

    await gateway.tenant.admin.api(
      "PUT",
      "/providers/big/policy",
      policy({ name: "pay", hideFields: ["salary"] }).policy,
    );
    const filtered = (await call()).structuredContent.body.rows;
    expect([filtered.length, filtered.some((row) => "salary" in row)]).toEqual([rows.length, false]);
  });

  it("of under 1 MiB is whole in the text too", async () => {
    const numbers = Array(400_000).fill(1);
    await gateway.bank("fair", { "/people": () => ({ body: numbers }) });
    const result = await (await gateway.tenant.author.host()).callTool({ name: "fair_people" });
    expect(textOf(result).includes(JSON.stringify(numbers))).toBe(true);
  });

  it("of an MCP server is passed on whole, with no secret", async () => {
    const answer = (key) => ({
      content: [{ type: "text", text: `${"é\n".repeat(50_000)}${key}` }],
      structuredContent: { rows },
    });
    const { url } = await gateway.upstream({ tools: { all: { run: (_, { headers }) => answer(headers["x-key"]) } } });
    await gateway.register("wide", { kind: "mcp", url, effects: { "*": "read" }, ...credential });
    expect(JSON.stringify((await run("wide_all")).body) === JSON.stringify(answer("[secret]"))).toBe(true);
  });
});

it("loads no provider that a request does not need", async () => {
  const { admin, author } = gateway.tenant;
  await gateway.bank("broken");
  await gateway.sql(`
    update tenant.providers set revision = gen_random_uuid(), record = jsonb_set(record, '{accepted}', '"gone"')
    where tenant_id = $1 and name = 'broken'`);
  await gateway.bank("sound", {}, { names: { people: "everyone" } });
  await admin.upload("information-security-policy", "# Policy\n\nText.\n");
  const host = await author.host();
  const read = await host.readResource({ uri: "compliance://documents/information-security-policy" });
  expect(read.contents[0].text).toContain("Text.");
  expect((await host.listPrompts()).prompts).not.toEqual([]);
  for (const name of ["find_resources", "sound_echo", "everyone"]) expect((await run(name)).status).toBe(200);
  expect((await run("broken_echo")).body.detail).toContain("no longer stored");
});
