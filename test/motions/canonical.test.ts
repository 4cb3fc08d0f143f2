import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { Browser } from "../support/members/browser.ts";
import { motionsOf } from "../support/motions/motions.ts";
import { runCli, startCli } from "../support/product/cli.ts";
import { useGateway } from "../support/product/gateway.ts";
import { example, useStandIns } from "../support/upstreams/stand-ins.ts";

const gateway = useGateway();
const records = useStandIns(gateway, { accounts: 2_000, opportunities: 10_000, incidents: 3_000 });
const motions = motionsOf(gateway);
const { command } = motions;

const is = (field: string, op: string, value: unknown) => ({ field, op, value });
const put = (path: string, body) => gateway.tenant.admin.api("PUT", path, body);
const rowsOf = (table) => [...table.rows.values()];

async function findAll(name: string, input) {
  const found = [];
  for (let next = input; next; ) {
    const page = await command(name, next);
    expect(page.records, JSON.stringify(page)).toBeDefined();
    found.push(...page.records);
    next = page.next;
  }
  return found;
}

async function underRule(provider: string, rule) {
  const open = { name: "open", access: "allow" };
  expect((await put(`/providers/${provider}/policy`, { rules: [open, rule] })).status).toBe(200);
  onTestFinished(async () => void (await put(`/providers/${provider}/policy`, { rules: [open] })));
}

async function problemsOf(run: string, input) {
  const source = stringify({ name: "try", title: "Try", trigger: "manual", steps: [{ id: "a", run, with: input }] });
  return (await command("commit_motion", { source })).problems ?? [];
}

// Postgres's own join over the services' raw records, with none of the product's code.
const INDEPENDENT = `
  with accounts as (
    select "Id" as id, "Name" as name, substring(lower("Website") from '^(?:https?://)?(?:www\\.)?([^/]+)') as host
    from json_to_recordset($1) as t("Id" text, "Name" text, "Website" text)),
  closing as (
    select o.*, a.name, a.host from json_to_recordset($2)
      as o("Id" text, "AccountId" text, "Amount" int, "CloseDate" date, "IsClosed" bool, "Support_Tier__c" text)
    join accounts a on a.id = "AccountId"
    where not "IsClosed" and "CloseDate" - (now() at time zone 'Europe/London')::date between 0 and 90),
  urgent as (
    select substr(lower(website), 5) as host, array_agg(number order by number) as numbers
    from json_to_recordset($4) as i(number text, company text, priority int, state int)
    join json_to_recordset($3) as c(sys_id text, website text) on c.sys_id = company
    where priority = 1 and state < 6 group by 1),
  shared as (select host, count(distinct "AccountId") > 1 as shared from closing group by host)
  select "Id" as id, name as account, "Amount" as amount, "CloseDate"::text as close_date, "Support_Tier__c" as tier,
    host, numbers, shared
  from closing left join shared using (host) full join urgent using (host) order by "Id", numbers`;

it("gives the renewals that an independent query gives, on 10,000 opportunities", async () => {
  const { crm, desk } = records();
  const tables = [crm.Account, crm.Opportunity, desk.core_company, desk.incident];
  const rows = await gateway.product.sql(
    INDEPENDENT,
    tables.map((table) => JSON.stringify(rowsOf(table))),
  );
  const ids = (keep) => rows.filter((row) => row.id && keep(row)).map(({ id }) => id);
  expect(crm.Opportunity.rows.size).toBe(10_000);

  await motions.enable(await example("renewal-risk"));
  const { output, modelCalls } = await motions.reaches(await motions.start("renewal-risk"), "done");

  const expected = rows.filter(({ id, numbers, shared }) => id && numbers && !shared);
  expect(expected.length).toBeGreaterThan(100);
  expect(
    output.at_risk.map(({ name, incidents, ...row }) => ({
      ...row,
      numbers: incidents.map((one) => one.split(" ")[0]),
    })),
  ).toEqual(expected.map(({ host, shared, ...row }) => row));
  const ambiguous = output.ambiguous.flatMap(({ left }) => left.map(({ id }) => id)).sort();
  expect(ambiguous.length).toBeGreaterThan(0);
  expect(ambiguous).toEqual(ids(({ numbers, shared }) => numbers && shared));
  expect(output.unmatched_opportunities).toEqual(ids(({ numbers }) => !numbers));
  expect(output.opportunities_with_no_domain).toEqual(ids(({ host }) => !host));
  expect(output.unmatched_incidents.map(({ number }) => number)).toEqual(
    rows.flatMap(({ id, numbers }) => (id ? [] : numbers)).sort(),
  );
  expect(modelCalls).toBe(0);
});

it("pages on when a batch is shorter than the limit, and finds a domain however it was typed", async () => {
  expect(await findAll("crm_find_account", { fields: ["id"], limit: 2_000 })).toEqual(
    rowsOf(records().crm.Account).map(({ Id }) => ({ id: Id })),
  );
  const search = {
    fields: ["name", "domain"],
    where: [is("domain", "eq", "https://WWW.Cedar-Energy-2.example/about")],
  };
  const domain = "cedar-energy-2.example";
  expect(await findAll("crm_find_account", search)).toEqual([
    { name: "Cedar Energy 2", domain },
    { name: "Elm Foods 3", domain },
  ]);
  expect(await findAll("desk_find_account", search)).toEqual([{ name: "Cedar Energy 2 Ltd", domain }]);
  expect(await findAll("crm_find_account", { where: [is("domain", "eq", "energy-2.example")] })).toEqual([]);
});

it("keeps values as values, and lets no input choose the object", async () => {
  const name = "O'Brien \\' OR Name != '\n100%_";
  const values = { name, "account.id": "001000000000001", tier: "Gold" };
  await gateway.approved("crm_create_opportunity", { values });
  const { id } = await command("crm_create_opportunity", { values });
  for (const where of [is("name", "eq", name), is("name", "in", [name, "x"]), is("name", "contains", "'\n100%_")]) {
    expect(await findAll("crm_find_opportunity", { fields: ["id", "name", "account.name"], where: [where] })).toEqual([
      { id, name, account: { name: "Birch Health 1" } },
    ]);
  }
  expect(await findAll("crm_find_opportunity", { where: [is("id", "in", [])] })).toEqual([]);
  expect(await findAll("desk_find_incident", { where: [is("id", "in", [])] })).toEqual([]);

  const refused = [
    ["crm_find_opportunity", { where: [is("close_date", "gt", "2020-01-01 OR Id != null")] }],
    ["crm_find_opportunity", { where: [is("amount", "gt", "0 OR Id != null")] }],
    ["crm_find_opportunity", { fields: ["Name FROM Account"] }],
    ["crm_update_opportunity", { id, values: { sObject: "Account" } }],
    ["desk_find_incident", { where: [is("title", "eq", "x^NQpriority=1")] }],
    ["desk_find_incident", { where: [is("title", "eq", "JavaScript:gs.getUserID()")] }],
    ["desk_find_incident", { where: [is("number", "in", ["INC0000001,INC0000002"])] }],
    ["desk_find_incident", { tableName: "sys_user" }],
  ];
  for (const [name, input] of refused)
    expect((await command(name, input)).code, JSON.stringify(input)).toBe("invalid_input");
});

it("writes in shared names, behind the service's own approval", async () => {
  const change = { id: "inc000000000005", values: { state: "on_hold", opened_at: "2026-03-01T10:00:00+01:00" } };
  await gateway.approved("desk_update_incident", change);
  expect(records().desk.incident.rows.get(change.id).opened_at).not.toBe("2026-03-01 09:00:00");
  expect(await command("desk_update_incident", change)).toEqual({ id: change.id });
  expect(records().desk.incident.rows.get(change.id)).toMatchObject({ state: "3", opened_at: "2026-03-01 09:00:00" });
  expect(
    await findAll("desk_find_incident", { fields: ["state", "opened_at"], where: [is("id", "eq", change.id)] }),
  ).toEqual([{ state: "on_hold", opened_at: "2026-03-01T09:00:00Z" }]);
});

it("discovers custom objects, custom fields and picklists, and checks a motion against them", async () => {
  expect((await command("crm_describe_objects", {})).objects).toContainEqual(
    expect.objectContaining({ name: null, source: "Success_Plan__c", custom: true }),
  );
  expect((await command("crm_describe_opportunity", {})).fields).toContainEqual(
    expect.objectContaining({ name: "tier", custom: true, values: ["Gold", "Silver", "Bronze"], updatable: true }),
  );
  const cases = [
    ["picklist", "crm_find_opportunity", { where: [is("tier", "in", ["Gold", "Platinum"])] }],
    ["picklist", "desk_find_incident", { where: [is("state", "eq", "open")] }],
    ["field-type", "desk_find_incident", { where: [is("priority", "eq", "high")] }],
    ["fixed-fields", "crm_find_opportunity", { fields: ["= trigger.input.field"] }],
    ["fixed-fields", "crm_find_opportunity", { where: [is("name", "= trigger.input.op", "x")] }],
    ["fixed-fields", "crm_find_opportunity", { where: "= trigger.input.where" }],
    ["fixed-fields", "crm_update_opportunity", { id: "1", values: "= trigger.input" }],
  ];
  for (const [rule, name, input] of cases) {
    const suggestion = `countersign run ${name.replace(/find|update/, "describe")}`;
    expect(await problemsOf(name, input), JSON.stringify(input)).toContainEqual(
      expect.objectContaining({ rule, suggestion }),
    );
  }
});

it("suggests a command line that works, and gives the CLI every page", async () => {
  const env = { XDG_CONFIG_HOME: await mkdtemp(join(tmpdir(), "countersign-canonical-")) };
  onTestFinished(() => rm(env.XDG_CONFIG_HOME, { recursive: true, force: true }));
  const { author, slug } = gateway.tenant;
  const login = startCli(["login", `${gateway.product.origin}/t/${slug}/mcp`, "--no-browser"], env);
  const url = await vi.waitUntil(() => /http\S+\/authorize\?\S+(?=\n)/.exec(login.stderr)?.[0], { timeout: 60_000 });
  await fetch(await new Browser().authorize(new URL(url), author));
  expect(await login.exited).toBe(0);

  const [{ suggestion }] = await problemsOf("crm_find_opportunity", { where: [is("tier", "eq", "Platinum")] });
  expect((await runCli(suggestion.split(" ").slice(1), env)).stdout).toContain("Bronze");
  const { stdout } = await runCli(["run", "crm_find_account", "--fields", "id,domain", "--all"], env);
  expect(stdout.match(/^001\d+/gm)).toHaveLength(2_000);
});

it("does not compile a field that the service keeps from the author", async () => {
  const { Account, Opportunity } = records().crm;
  const before = [Account.columns, Opportunity.columns];
  onTestFinished(() => {
    [Account.columns, Opportunity.columns] = before;
  });
  const without = (columns, name) => Object.fromEntries(Object.entries(columns).filter(([key]) => key !== name));
  Account.columns = without(Account.columns, "Website");
  Opportunity.columns = { ...without(Opportunity.columns, "Amount"), NextStep: { type: "string", readOnly: true } };

  const problems = await problemsOf("crm_find_opportunity", { fields: ["name", "amount", "account.domain"] });
  expect(problems.map(({ rule, message }) => `${rule} ${message.split(":")[0]}`)).toEqual([
    "field-readable You may not read amount",
    "field-readable You may not read account.domain",
  ]);
  expect(await problemsOf("crm_update_opportunity", { id: "1", values: { next_step: "x" } })).toMatchObject([
    { rule: "field-writable" },
  ]);
});

it("marks a field that policy hides, and neither gives it nor compiles it", async () => {
  await underRule("crm", { name: "money", who: "'author' in member.roles", hideFields: ["Amount"] });
  expect((await command("crm_describe_opportunity", {})).fields).toContainEqual(
    expect.objectContaining({ name: "amount", readable: false, updatable: false, hiddenBy: "money" }),
  );
  expect((await command("crm_find_opportunity", { limit: 1 })).records[0]).not.toHaveProperty("amount");
  expect((await command("crm_find_opportunity", { limit: 1 }, gateway.tenant.admin)).records[0].amount).toBeGreaterThan(
    0,
  );
  expect((await command("crm_find_opportunity", { where: [is("amount", "gt", 1)] })).code).toBe("policy_denied");
  const { problems } = await command("commit_motion", { source: stringify(await example("renewal-risk")) });
  expect(problems).toContainEqual(
    expect.objectContaining({ rule: "field-readable", message: expect.stringContaining('"money"') }),
  );

  await underRule("crm", {
    name: "names",
    hideFields: ["Name"],
    require: "!has(input.sObject) || input.sObject != 'Account'",
  });
  expect(await problemsOf("crm_find_opportunity", { fields: ["amount", "account.domain"] })).toEqual([]);

  await underRule("desk", { name: "bare", onlyFields: ["number"], maxRows: 2 });
  expect(await command("desk_find_incident", {})).toEqual({
    records: [{ number: "INC0000000" }, { number: "INC0000001" }],
    truncated: { rule: "bare", rows: 2 },
  });
  expect((await command("desk_find_incident", { fields: ["title"] })).code).toBe("policy_denied");
});

it("maps a plain REST service, checks the mapping when it is saved, and removes it", async () => {
  const parameter = (name: string, type: string, place = "query") => ({ name, in: place, schema: { type } });
  const requestBody = { content: { "application/json": { schema: { type: "object", properties: { plan: {} } } } } };
  const paths = {
    "/customers": {
      get: { operationId: "list", parameters: ["cursor", "kind", "plan"].map((name) => parameter(name, "string")) },
    },
    "/customers/{key}": {
      patch: { operationId: "change", parameters: [parameter("key", "integer", "path")], requestBody },
    },
    "/fields": { get: { operationId: "fields" } },
  };
  const customer = (key: number, url: string, seats: number) => ({ key, plan: "p", seats, web: { url } });
  const service = await gateway.service({
    "/customers": ({ query }) => ({
      body: query.has("cursor")
        ? { data: [customer(3, "n/a", 70)], next_cursor: null }
        : { data: [customer(1, "https://www.Acme.com/", 50), customer(2, "b.example", 5)], next_cursor: "c2" },
    }),
    "/fields": () => ({
      body: ["key", "plan", "seats", "web"].map((name) => ({ name, ...(name === "plan" && { options: ["p"] }) })),
    }),
  });
  const spec = { openapi: "3.0.3", info: { title: "Billing", version: "1" }, paths };
  await gateway.register("billing", { kind: "openapi", spec, baseUrl: service.url, effects: { change: "write" } });
  const account = {
    fields: {
      id: "key",
      plan: { source: "plan", values: { pro: "p" } },
      domain: { source: "web.url", readOnly: true },
      seats: { source: "seats", type: "number", readOnly: true },
    },
    find: { operation: "list", with: { kind: "company" }, records: "data", filters: { "plan eq": "plan" } },
    update: { operation: "change", id: "key" },
    describe: { operation: "fields", keys: { values: "options" } },
  };

  const faulty = { ...account, find: { operation: "lists" }, update: { operation: "change" } };
  expect((await put("/mappings/billing", { objects: { account: faulty } })).body.problems).toEqual([
    "account: the provider has no operation lists.",
    "account: change has no argument id.",
  ]);
  expect((await put("/mappings/billing", { preset: "salesforce" })).status).toBe(400);
  expect((await gateway.tenant.author.api("PUT", "/mappings/billing", { objects: { account } })).status).toBe(403);
  expect((await put("/mappings/billing", { objects: { account } })).body.commands).toEqual(
    ["find", "update", "describe"].map((verb) => `billing_${verb}_account`),
  );

  expect(await findAll("billing_find_account", { where: [is("plan", "eq", "pro"), is("seats", "gt", 10)] })).toEqual([
    { id: "1", domain: "acme.com", plan: "pro", seats: 50 },
    { id: "3", domain: null, plan: "pro", seats: 70 },
  ]);
  await command("billing_find_account", { cursor: Buffer.from('{"kind":"staff","plan":"x"}').toString("base64url") });
  expect(service.requests.map(({ query }) => Object.fromEntries(query))).toEqual([
    { kind: "company", plan: "p" },
    { kind: "company", plan: "p", cursor: "c2" },
    { kind: "company" },
  ]);
  expect(await command("billing_update_account", { id: "3", values: { plan: "pro" } })).toEqual({ id: "3" });
  expect(service.requests.at(-1)).toMatchObject({ method: "PATCH", path: "/customers/3", text: '{"plan":"p"}' });
  expect((await command("billing_describe_account", {})).fields).toContainEqual(
    expect.objectContaining({ name: "plan", values: ["pro"] }),
  );

  const { admin } = gateway.tenant;
  expect((await admin.api("DELETE", "/mappings/billing")).status).toBe(204);
  expect((await command("billing_find_account", {})).code).toBe("not_found");
  await put("/mappings/billing", { objects: { account } });
  expect((await admin.api("DELETE", "/providers/billing")).status).toBe(204);
  expect((await admin.get("/mappings")).items.map(({ provider }) => provider)).toEqual(["crm", "desk"]);
});
