import { beforeAll, expect, it } from "vitest";
import { LEGACY, MODERN, modernRequest } from "../../support/members/hosts.ts";
import { useOwnGateway } from "../../support/product/gateway.ts";
import { startSiem } from "../../support/upstreams/siem.ts";

const gateway = useOwnGateway(1);
const { product } = gateway;
let bank;

beforeAll(async () => {
  const policy = { rules: [{ name: "all", access: "allow", commands: ["*pay"], approvalWhen: "input.amount > 100" }] };
  const routes = { "/payments": ({ text }) => (text.includes("hang") ? undefined : { body: {} }) };
  bank = await gateway.bank("bank", routes, { policy, effects: { pay: "write" } });
});

const search = async (query: string) => (await gateway.tenant.auditor.get(`/calls?${query}`)).items;

it("keeps one record of each write when its replica is killed", async () => {
  const { admin, author } = gateway.tenant;
  const siem = await startSiem();
  await siem.connect(admin);
  const approvalId = await gateway.approved("bank_pay", { amount: 500, to: ["hang"] });
  const doomed = await product.addReplica();
  const base = doomed.url;
  const pay = (input) => author.api("POST", "/commands/bank_pay", input, { base });
  for (const amount of [1, 500]) pay({ amount, to: ["hang"] }).catch(() => {});
  await expect.poll(() => bank.requests.length, { timeout: 20_000 }).toBe(2);

  // From here on, the replica can store only what commits with a write.
  await product.sql(`alter table tenant.access_log add constraint stuck check (false) not valid`);
  expect((await author.upload("incident-log", "# Incidents", { base })).status).toBe(200);
  expect((await author.api("POST", "/commands/assemble_compliance_pack", { period: "2026-Q1" }, { base })).status).toBe(
    200,
  );
  expect((await pay({ amount: 2 })).status).toBe(200);
  expect((await pay({ amount: 600 })).status).toBe(409);
  await doomed.stop("SIGKILL");
  await product.sql("alter table tenant.access_log drop constraint stuck");

  const briefly = (calls) => calls.map(({ command, outcome }) => `${command} ${outcome}`).sort();
  const expected = [
    "assemble_compliance_pack ok",
    ...Array(2).fill("bank_pay approval_required"),
    ...Array(3).fill("bank_pay outcome_unknown"),
    "upload_document ok",
  ];
  const found = await search(`member=${author.email}&kind=command`);
  expect(briefly(found)).toEqual(expected);
  expect(found.filter((call) => call.approvalId === approvalId)).toHaveLength(2);

  await product.sql("update tenant.open_calls set settles_at = now()");
  const streamed = () => siem.calls().filter(({ member, kind }) => member.email === author.email && kind === "command");
  await expect.poll(() => briefly(streamed()), { timeout: 40_000 }).toEqual(expected);
  expect(await search(`member=${author.email}&kind=command`)).toEqual(found);
  siem.stop();
});

it("records a trusted proxy's client and rate-limited calls, and loses none at a clean stop", async () => {
  const member = await gateway.tenant.add("hurried", ["author"]);
  const env = { TRUSTED_PROXIES: "127.0.0.1", LIMIT_REQUESTS_PER_MINUTE: "5" };
  const [replica, token] = await Promise.all([product.addReplica(env), member.hostToken(), member.apiToken()]);
  const via = { "x-forwarded-for": "198.51.100.1, 203.0.113.9" };
  const pay = () => member.api("POST", "/commands/bank_pay", { amount: 1 }, { base: replica.url, headers: via });
  const allowed = [];
  while ((await pay()).status === 200) allowed.push("ok");
  expect(allowed).not.toEqual([]);
  for (const era of [MODERN, LEGACY]) {
    const { headers, body } = modernRequest("tools/call", { name: "bank_pay", arguments: { amount: 1 } });
    const sent = era === MODERN ? headers : { "content-type": "application/json" };
    const init = { method: "POST", body, headers: { ...sent, ...via, authorization: `Bearer ${token}` } };
    expect((await fetch(member.mcpUrl(replica.url), init)).status).toBe(429);
  }
  await replica.stop();
  const found = await search(`member=${member.email}&command=bank_pay`);
  expect(found.map(({ outcome, address }) => `${outcome} ${address}`)).toEqual(
    [...Array(3).fill("rate_limited"), ...allowed].map((outcome) => `${outcome} 203.0.113.9`),
  );
});
