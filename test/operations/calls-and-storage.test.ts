import { expect, it } from "vitest";
import { MODERN } from "../support/members/hosts.ts";
import { motionsOf } from "../support/motions/motions.ts";
import { BANK, useGateway } from "../support/product/gateway.ts";
import { operator } from "../support/product/operator.ts";

const gateway = useGateway();
const { product } = gateway;
const run = (command, input = {}, { author } = gateway.tenant) => author.api("POST", `/commands/${command}`, input);
const limits = async (...settings: string[]) => {
  const { limits } = await operator(["tenants", "limits", gateway.tenant.slug, ...settings], product.env);
  return Object.fromEntries(limits.map((limit) => [limit.name, limit]));
};
const stateOf = async (id) => (await gateway.tenant.author.get(`/approvals/${id}`)).state;

it("refuses a tenant's calls past its share of open ones, sends nothing and spends no approval", async () => {
  await limits("openCalls=2");
  const held = [];
  const bank = await gateway.bank("bank", { "/people": (_request, response) => void held.push(response) });
  await gateway.register("free", { kind: "openapi", spec: BANK, baseUrl: bank.url, effects: { pay: "write" } });
  const other = await product.tenant({ documents: false, cast: { author: ["author"] } });
  await gateway.register("bank", { kind: "openapi", spec: BANK, baseUrl: (await gateway.service()).url }, other.admin);
  const upstream = await gateway.upstream({ era: MODERN, resources: { "note://a": { text: "A" } } });
  await gateway.register("notes", { kind: "mcp", url: upstream.url, namespace: "up" });
  const host = await gateway.tenant.author.host();
  const readNote = () => host.readResource({ uri: "up+note://a" });
  const id = await gateway.approved("bank_pay", { amount: 1 });
  const open = [run("bank_people"), run("bank_people")];
  await expect.poll(() => held).toHaveLength(2);
  await expect.poll(async () => (await run("bank_echo")).status).toBe(429);

  for (const [command, amount] of Object.entries({ bank_pay: 1, free_pay: 2 })) {
    const { status, body } = await run(command, { amount });
    expect([status, body.detail]).toEqual([429, expect.stringContaining("calls waiting for their services")]);
  }
  await expect(readNote()).rejects.toThrow("calls waiting for their services");
  expect([bank.requestsTo("/payments"), await stateOf(id)]).toEqual([[], "approved"]);
  expect((await run("bank_echo", {}, other)).status).toBe(200);

  for (const response of held) response.end();
  await Promise.all(open);
  expect((await readNote()).contents[0].text).toBe("A");
  expect((await run("bank_pay", { amount: 1 })).status).toBe(200);
  expect(await stateOf(id)).toBe("done");
});

it("keeps an answer that takes a tenant past its storage, and then refuses to store more until the limit is raised", async () => {
  const { admin } = gateway.tenant;
  const motions = motionsOf(gateway);
  for (const kit of ["motions", "tracker"]) await admin.api("PUT", `/kits/${kit}`, { enabled: true });
  const page = "x".repeat(700_000);
  const bank = await gateway.bank("big", { "/payments": () => ({ body: { page } }) });
  const steps = [{ id: "issue", run: "create_issue", with: { title: "Stored" } }];
  await motions.enable({ name: "echo", steps });
  await motions.reaches(await motions.start("echo"), "done");
  await admin.upload("risk-register", "y".repeat(300_000));
  await limits("storageMib=1");
  const isFull = expect.stringMatching(/storage has no room for it.* of its 1 MiB\. Ask whoever operates/);
  const { detail } = (await admin.upload("risk-register", "z".repeat(300_000))).body;
  expect([detail, detail]).toEqual([isFull, expect.stringContaining("it needs 586 KiB")]);

  const [first, second] = [
    await gateway.approved("big_pay", { amount: 3 }),
    await gateway.approved("big_pay", { amount: 4 }),
  ];
  for (const _ of ["call", "repeat"]) expect((await run("big_pay", { amount: 3 })).body.body).toEqual({ page });
  expect((await run("big_pay", { amount: 4 })).body).toMatchObject({ code: "rate_limited", detail: isFull });
  expect([await stateOf(first), await stateOf(second), bank.requestsTo("/payments").length]).toEqual([
    "done",
    "approved",
    1,
  ]);
  expect((await run("run_motion", { name: "echo", input: {} })).body.detail).toEqual(isFull);
  const source = JSON.stringify({ name: "other", title: "Other", trigger: "manual", steps });
  expect((await run("commit_motion", { source })).body.detail).toEqual(isFull);
  expect((await run("assemble_compliance_pack", { period: "2026-Q1" })).body.detail).toEqual(isFull);
  expect((await run("big_echo")).status).toBe(200);

  await expect
    .poll(async () => limits("storageMib=default"), { interval: 2_000 })
    .toMatchObject({ storageMib: { peak: 2, refused: 5 }, openCalls: { refused: 4 } });
  expect((await run("big_pay", { amount: 4 })).status).toBe(200);
});

it("counts what is stored exactly, also after rows are deleted", async () => {
  const tables = ["document_versions", "drafts", "motion_versions", "approvals", "motion_runs", "motion_steps"];
  const sizes = tables.map(
    (table) => `select tenant.stored_bytes(t) as bytes from tenant.${table} t where tenant_id = $1`,
  );
  await gateway.sql("delete from tenant.motion_runs where tenant_id = $1");
  const [{ counted, stored }] = await gateway.sql(`
    select (select sum(bytes) from tenant.storage_use where tenant_id = $1) as counted, sum(bytes) as stored
    from (${sizes.join(" union all ")}) sizes`);
  expect(Number(counted)).toBeGreaterThan(2_000_000);
  expect(counted).toEqual(stored);
});
