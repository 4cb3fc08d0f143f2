import { describe, expect, it, onTestFinished } from "vitest";
import { refusalOf, textOf } from "../support/members/hosts.ts";
import { BANK, useGateway } from "../support/product/gateway.ts";
import { Product } from "../support/product/product.ts";
import { said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const run = (command, input, person = gateway.tenant.author, base?) =>
  person.api("POST", `/commands/${command}`, input, { base });
const ALL = { name: "all", access: "allow" };
const policy = (...rules) => ({ policy: { rules: [ALL, ...rules] } });
const PEOPLE = [1, 2, 3].map((id) => ({ id, name: `n${id}`, Salary: 90_000 + id, boss: { id: 9, salary: 99_999 } }));
const tool = (text = "ran") => ({ run: () => said(text) });

describe("names", () => {
  it("are fit for hosts, unique, stable, and map back", async () => {
    const { admin, author } = gateway.tenant;
    const keys = ["get", "Get.Item", "get/item", "x".repeat(90), `${"x".repeat(89)}y`, "検索", "constructor"];
    const resources = (text) => ({ "file:///a": { text } });
    const first = await gateway.upstream({
      tools: Object.fromEntries(keys.map((key) => [key, tool(key)])),
      resources: resources("first"),
    });
    const second = await gateway.upstream({
      tools: { item: tool("item"), get: tool("second") },
      resources: resources("second"),
    });
    await gateway.register("one", { kind: "mcp", url: first.url, effects: { "*": "read" } });
    await gateway.register("one_get", { kind: "mcp", url: second.url, effects: { "*": "read" } });
    const namesOf = async (provider) =>
      Object.fromEntries(
        (await admin.get(`/providers/${provider}/commands`)).items.map(({ key, name }) => [key, name]),
      );
    const [before, others] = [await namesOf("one"), await namesOf("one_get")];
    const all = [...Object.values(before), ...Object.values(others)];
    expect(new Set(all).size).toBe(9);
    for (const name of all) expect(name).toMatch(/^[a-z0-9_-]{1,64}$/);
    const host = await author.host();
    for (const [key, name] of [...Object.entries(before), ["item", others.item]])
      expect(textOf(await host.callTool({ name }))).toBe(key);
    expect((await host.readResource({ uri: "one+file:///a" })).contents[0].text).toBe("first");
    expect(
      (await host.callTool({ name: "read_resource", arguments: { uri: "one.get+file:///a" } })).structuredContent.text,
    ).toContain("second");

    first.tools.get_item = tool("newcomer");
    const { changeDigest: digest } = (await admin.api("POST", "/providers/one/check")).body;
    await admin.api("POST", "/providers/one/change/acceptance", { digest });
    expect(await namesOf("one")).toEqual({ ...before, get_item: expect.stringMatching(/^one_get_item_\w{8}$/) });
  });

  it.each([
    ["a tool of ours", "file_compliance_pack", { namespace: "" }],
    ["a runner", "run_read_command", { namespace: "" }],
    ["one of ours by its prefix", "compliance_pack", { namespace: "file" }],
    ["one of ours by choice", "x", { names: { x: "get_approval" } }],
  ])("may not be %s", async (_, key, settings) => {
    const { url } = await gateway.upstream({ tools: { [key]: tool() } });
    const { body } = await gateway.tenant.admin.api("PUT", "/providers/clash", { kind: "mcp", url, ...settings });
    expect(body).toMatchObject({ code: "conflict", detail: expect.stringContaining("Countersign's own") });
  });

  it("start no process, and reach no address that the operator has not listed", async () => {
    const { admin, author } = gateway.tenant;
    for (const body of [
      { kind: "stdio", command: "sh" },
      { kind: "mcp", url: "file:///bin/sh" },
      { kind: "openapi", spec: "file:///etc/hosts" },
    ])
      expect((await admin.api("PUT", "/providers/local", body)).status).toBe(400);
    const upstream = await gateway.upstream({});
    expect((await author.api("PUT", "/providers/local", { kind: "mcp", url: upstream.url })).status).toBe(403);
    const closed = new Product();
    onTestFinished(() => closed.stop());
    const elsewhere = await (await closed.start()).tenant({ documents: false, cast: {} });
    const { body } = await elsewhere.admin.api("PUT", "/providers/local", { kind: "mcp", url: upstream.url });
    expect(body.detail).toContain("OUTBOUND_ALLOW");
    expect(upstream.received).toEqual([]);
  });
});

describe("who may see and run", () => {
  it("hides a command on every way in, and a runner keeps to its effect", async () => {
    const { author, reviewer, admin } = gateway.tenant;
    const tools = Object.fromEntries(
      ["secret", "look", "edit", "drop", ...Array.from({ length: 90 }, (_, n) => `filler_${n}`)].map((name) => [
        name,
        tool(name),
      ]),
    );
    const upstream = await gateway.upstream({
      tools,
      resources: { "a://open": { text: "o" }, "a://shut": { text: "s" } },
      prompts: { hush: tool() },
    });
    await gateway.register("many", {
      kind: "mcp",
      url: upstream.url,
      effects: { secret: "read", look: "read", many_edit: "write" },
      pinned: ["look"],
    });
    expect((await run("many_look", {}, reviewer)).body).toMatchObject({ code: "policy_denied", rule: "default deny" });
    expect((await (await reviewer.host()).listResources()).resources.map(({ uri }) => uri)).not.toContain(
      "many+a://open",
    );

    const hide = {
      name: "hide",
      commands: ["*secret", "resource:*shut", "prompt:many_hush"],
      who: "!('admin' in member.roles)",
      access: "deny",
    };
    expect((await admin.api("PUT", "/providers/many/policy", policy(hide).policy)).status).toBe(200);
    await admin.api("PATCH", "/providers/many", { names: { secret: "renamed" } });
    const host = await author.host({ base: gateway.product.replicas[1].url });
    const call = (name, args) => host.callTool({ name, arguments: args });
    const listed = (await host.listTools()).tools;
    expect(
      listed
        .filter(({ name }) => /^(many|run)_/.test(name))
        .map(({ name, annotations }) => [name, annotations.readOnlyHint]),
    ).toEqual([
      ["many_look", true],
      ["run_read_command", true],
      ["run_write_command", false],
      ["run_consequential_command", false],
    ]);
    expect(refusalOf(await call("renamed", {})).rule).toBe("hide");
    expect(refusalOf(await call("run_read_command", { name: "renamed" })).rule).toBe("hide");
    expect(refusalOf(await call("describe_command", { name: "renamed" })).code).toBe("not_found");
    expect((await call("search_commands", { query: "secret" })).structuredContent.commands).toEqual([]);
    expect((await run("renamed", {})).status).toBe(403);
    expect((await author.api("GET", "/commands/renamed")).status).toBe(404);
    await expect(host.readResource({ uri: "many+a://shut" })).rejects.toMatchObject({ code: -32602 });
    await expect(host.getPrompt({ name: "many_hush" })).rejects.toMatchObject({ code: -32602 });
    expect(
      (await host.listResources()).resources.map(({ uri }) => uri).filter((uri) => uri.startsWith("many")),
    ).toEqual(["many+a://open"]);

    for (const name of ["many_edit", "many_drop", "assemble_compliance_pack"])
      expect(refusalOf(await call("run_read_command", { name })).code).toBe("invalid_input");
    expect(
      refusalOf(await call("run_write_command", { name: "set_dual_control", input: { enabled: true } })).code,
    ).toBe("not_found");
    expect(refusalOf(await call("run_consequential_command", { name: "many_drop" })).code).toBe("approval_required");
    expect((await run("many_edit", {}, reviewer)).status).toBe(403);
    expect(textOf(await call("run_write_command", { name: "many_edit" }))).toBe("edit");
    expect((await run("renamed", {}, admin)).status).toBe(200);
    expect(upstream.received.filter(({ method }) => method === "tools/call").map(({ params }) => params.name)).toEqual([
      "edit",
      "secret",
    ]);
    await admin.api("DELETE", "/providers/many");
  });
});

describe("a policy", () => {
  it.each([
    [{ require: "input.amount <" }, /require: .*found/],
    [{ require: "input.ammount < 5" }, /input has no field ammount/],
    [{ who: "input.amount < 5", access: "deny" }, /there is no input here/],
    [{ who: "member.role == 'admin'", access: "deny" }, /member has no field role/],
    [{ who: "member.email", access: "deny" }, /neither true nor false/],
    [{ require: "isSmall(input.amount)" }, /no function isSmall/],
    [{ commands: ["checked_payy"], access: "deny" }, /matches nothing/],
    [{}, /neither allows/],
  ])("with %j is refused when it is saved", async (rule, why) => {
    const registration = {
      kind: "openapi",
      spec: BANK,
      baseUrl: "https://bank.example",
      ...policy({ name: "mine", ...rule }),
    };
    const { body } = await gateway.tenant.admin.api("PUT", "/providers/checked", registration);
    expect(body).toMatchObject({ status: 400, rule: "mine", detail: expect.stringMatching(why) });
  });

  it("constrains arguments, asks for an approval above an amount, counts writes on all replicas, and explains itself", async () => {
    const { admin, author, reviewer } = gateway.tenant;
    const commands = ["money_pay"];
    const bank = await gateway.bank(
      "money",
      {},
      {
        effects: { pay: "write" },
        ...policy(
          {
            name: "ceiling",
            commands,
            require: "input.amount <= 1000",
            message: "At most 1000.",
            suggest: { amount: 100 },
          },
          { name: "large", commands, approvalWhen: "input.amount > 500" },
          { name: "pace", commands, maxWritesPerHour: 3, maxRows: 2 },
          { name: "fragile", commands, require: "input.amount != 13 || size(input.to) > 0" },
        ),
      },
    );
    expect((await run("money_pay", { amount: 1000.5 })).body).toMatchObject({
      rule: "ceiling",
      suggestedInput: { amount: 100 },
    });
    expect((await run("money_pay", { amount: 13 })).body).toMatchObject({
      rule: "fragile",
      detail: expect.stringContaining("could not be worked out"),
    });
    expect((await run("money_pay", { amount: 1, to: ["a", "b", "c"] })).body.rule).toBe("pace");
    expect((await run("money_pay", { amount: "501" })).body.code).toBe("approval_required");
    expect((await author.api("POST", "/commands/money_pay/dry-run", { amount: 5 })).body.needsApproval).toBe(false);
    const explained = await admin.api("POST", "/policy/explanation", {
      command: "money_pay",
      input: { amount: 600 },
      member: author.email,
    });
    expect(explained.body).toMatchObject({
      allowed: true,
      needsApproval: true,
      steps: expect.arrayContaining([expect.objectContaining({ rule: "large", outcome: "gates" })]),
    });
    expect(
      (await reviewer.api("POST", "/policy/explanation", { command: "money_pay", member: author.email })).status,
    ).toBe(403);
    expect(bank.requests).toEqual([]);

    const answers = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((amount) =>
        run("money_pay", { amount }, author, gateway.product.replicas[amount % 2].url),
      ),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 429, 429, 429]);
    expect(bank.requests).toHaveLength(3);
  });

  it("follows a command through new names, or stops the renaming", async () => {
    const { admin } = gateway.tenant;
    const rename = (name) => admin.api("PATCH", "/providers/named", { names: { pay: name } });
    await gateway.bank(
      "named",
      {},
      {
        effects: { pay: "write" },
        names: { pay: "first" },
        ...policy({ name: "gate", commands: ["first"], approvalWhen: "true" }),
      },
    );
    expect((await rename("second")).status).toBe(200);
    expect((await run("second", { amount: 1 })).body.code).toBe("approval_required");
    await admin.api(
      "PUT",
      "/providers/named/policy",
      policy({ name: "gate", approvalWhen: "command.name == 'second'" }).policy,
    );
    expect((await rename("third")).body).toMatchObject({ code: "conflict", rule: "gate" });
  });

  it("is met again when an approval is spent", async () => {
    const bank = await gateway.bank("later");
    await gateway.approved("later_pay", { amount: 50 });
    await gateway.tenant.admin.api(
      "PUT",
      "/providers/later/policy",
      policy({ name: "small", commands: ["later_pay"], require: "input.amount < 10" }).policy,
    );
    expect((await run("later_pay", { amount: 50 })).body.rule).toBe("small");
    expect(bank.requests).toEqual([]);
  });

  it("keeps fields from being asked for or returned, and cuts long lists", async () => {
    const { admin, author } = gateway.tenant;
    const rule = { name: "pay-is-private", hideFields: ["salary"], maxRows: 2 };
    await gateway.bank("hr", { "/people": () => ({ body: { items: PEOPLE } }) }, policy(rule));
    const visible = [1, 2].map((id) => ({ id, name: `n${id}`, boss: { id: 9 } }));
    expect((await run("hr_people", {})).body).toEqual({
      status: 200,
      body: { items: visible },
      truncated: { rule: rule.name, rows: 2 },
    });
    for (const input of [{ salary: "1" }, { fields: "id,SALARY" }, { fields: "boss.salary>5" }])
      expect((await run("hr_people", input)).body).toMatchObject({ rule: rule.name, suggestedInput: {} });
    await admin.api("PUT", "/providers/hr/policy", policy({ name: "few", onlyFields: ["name"] }).policy);
    expect((await run("hr_people", {})).body.body).toEqual({ items: PEOPLE.map(({ name }) => ({ name })) });

    const text = JSON.stringify(PEOPLE);
    const outputSchema = { type: "object", required: ["salary"] };
    const staff = {
      outputSchema,
      run: () => ({
        content: [...said(text).content, ...said("n1 earns 90001").content],
        structuredContent: { salary: 90_001, result: text },
        _meta: { salary: 90_001 },
      }),
    };
    const chatty = {
      run: async (_, { meta, tell }) => {
        await tell({
          method: "notifications/progress",
          params: { progressToken: meta.progressToken, progress: 1, message: "90001" },
        });
        return said("{}");
      },
    };
    const upstream = await gateway.upstream({ tools: { staff, chatty }, resources: { "hr://all": { text } } });
    await gateway.register("staff", { kind: "mcp", url: upstream.url, effects: { "*": "read" }, ...policy(rule) });
    const host = await author.host();
    await host.listTools();
    const result = await host.callTool({ name: "staff_staff" });
    const heard = [];
    await host.callTool({ name: "staff_chatty" }, { onprogress: (progress) => heard.push(progress) });
    expect(heard).toEqual([{ progress: 1 }]);
    expect(JSON.parse(result.content[0].text)).toEqual(visible);
    expect(JSON.stringify([result, await host.readResource({ uri: "staff+hr://all" })])).not.toMatch(/9000\d|99999/);
  });
});

describe("an upstream's schema", () => {
  it("cannot hold the replica with a pattern or with references, nor pass everything with $async", async () => {
    const doubling = Object.fromEntries(
      Array.from({ length: 60 }, (_, n) => [`d${n}`, { allOf: [0, 1].map(() => ({ $ref: `#/$defs/d${n + 1}` })) }]),
    );
    const withField = (text, rest = {}) => ({
      ...tool(),
      inputSchema: { type: "object", properties: { text }, ...rest },
    });
    const tools = {
      pattern: withField({ type: "string", pattern: "^(a+)+$" }),
      references: withField({ $ref: "#/$defs/d0" }, { $defs: { ...doubling, d60: { type: "string" } } }),
      promise: withField({ type: "boolean" }, { $async: true }),
    };
    const upstream = await gateway.upstream({ tools });
    await gateway.register("slow", { kind: "mcp", url: upstream.url, effects: { "*": "read" } });
    const text = `${"a".repeat(100)}!`;
    expect((await run("slow_pattern", { text })).body.detail).toContain("must match pattern");
    expect((await run("slow_references", { text })).body.detail).toContain("cannot be checked");
    expect((await run("slow_promise", { text })).body.detail).toContain("must be boolean");
    expect((await run("slow_pattern", { text: "aaa" })).status).toBe(200);
  });
});
