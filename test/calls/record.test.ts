import Papa from "papaparse";
import { beforeAll, describe, expect, it } from "vitest";
import { LEGACY, MODERN } from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
let admin;
let author;
let auditor;
let reviewer;

const POLICY = {
  rules: [
    { name: "staff", who: "'author' in member.roles", access: "allow" },
    { name: "private", commands: ["*people"], hideFields: ["salary"] },
    { name: "small", commands: ["*pay"], require: "input.amount < 1000", approvalWhen: "input.amount > 100" },
  ],
};

beforeAll(async () => {
  ({ admin, author, auditor, reviewer } = gateway.tenant);
  const routes = { "/echo": () => ({ status: 500, body: { error: "down" } }) };
  await gateway.bank("bank", routes, { policy: POLICY, effects: { pay: "write" } });
  await admin.api("PUT", "/groups/finance", { members: [await author.id()] });
  await admin.upload("incident-log", "# Incidents");
});

const search = async (query) => (await auditor.get(`/calls?${new URLSearchParams(query)}`)).items;

/** The author's records of what `work` did, oldest first. */
async function recordsOf(work) {
  const all = () => search({ member: author.email, limit: 200 });
  const before = new Set((await all()).map(({ id }) => id));
  await work();
  return (await all()).filter(({ id }) => !before.has(id)).reverse();
}

const briefly = (calls) => calls.map(({ kind, command, outcome }) => `${kind} ${command} ${outcome}`).sort();
const pay = (input, options?) => author.api("POST", "/commands/bank_pay", input, options);

describe("one record for each call", () => {
  it.each([MODERN, LEGACY])("of a host of %s", async (era) => {
    const host = await author.host({ era });
    const uri = "compliance://documents/incident-log";
    const calls = await recordsOf(async () => {
      const call = (name, input = {}) => host.callTool({ name, arguments: input }).catch(() => {});
      await call("bank_people");
      await call("bank_pay", { amount: 1 });
      await call("bank_pay", { amount: 5_000 });
      await call("bank_pay", { amount: "many" });
      await call("bank_echo");
      await call("no_such\0tool");
      await call("bank_people", "not an object");
      await call("read_resource", { uri });
      await host.readResource({ uri });
      await host.readResource({ uri: "compliance://nothing" }).catch(() => {});
      await host.getPrompt({ name: "prepare_board_pack", arguments: { period: "2026-Q1" } });
    });
    expect(briefly(calls)).toEqual([
      "command bank_echo upstream_failed",
      "command bank_pay invalid_input",
      "command bank_pay ok",
      "command bank_pay policy_denied",
      "command bank_people invalid_input",
      "command bank_people ok",
      "command no_such\uFFFDtool not_found",
      "command read_resource ok",
      "prompt prepare_board_pack ok",
      `read ${uri} ok`,
      "read compliance://nothing not_found",
    ]);
    expect(new Set(calls.map(({ address }) => address))).toEqual(new Set(["127.0.0.1"]));
    expect(calls.find(({ command }) => command === "read_resource").subject).toBe(uri);
    expect(calls.find(({ outcome }) => outcome === "policy_denied").rule).toBe("small");
  });

  it("of the API, also when the route refuses it or replays an answer", async () => {
    const headers = { "idempotency-key": "once" };
    const calls = await recordsOf(async () => {
      await author.api("GET", "/ledger");
      await author.api("GET", "/filings?limit=0");
      await author.api("POST", "/commands/bank_pay/dry-run", { amount: 1 });
      await author.upload("risk-register", "# Risks");
      await author.api("PUT", "/siem", { url: "nonsense" });
      for (const _ of [1, 2]) await pay({ amount: 2 }, { headers });
    });
    expect(briefly(calls)).toEqual([
      "command bank_pay ok",
      "command bank_pay ok",
      "command save_siem invalid_input",
      "command upload_document ok",
      "dry run bank_pay ok",
      "read /api/v1/filings invalid_input",
      "read /api/v1/ledger policy_denied",
    ]);
    expect(calls.filter(({ repeat }) => repeat)).toHaveLength(1);
    expect(await search({ command: "save_provider" })).toMatchObject([{ subject: "bank" }]);
  });

  it("is stored before a write goes to its provider, and then gets its outcome", async () => {
    let during;
    const note = async () => {
      during = await search({ command: "slow_pay" });
      return { body: {} };
    };
    await gateway.bank("slow", { "/payments": note }, { effects: { pay: "write" } });
    await author.api("POST", "/commands/slow_pay", { amount: 1 });
    expect(during).toMatchObject([{ outcome: "outcome_unknown" }]);
    expect(await search({ command: "slow_pay" })).toMatchObject([{ id: during[0].id, outcome: "ok" }]);
  });

  it("says who, from where, under which rule and for which request", async () => {
    let [asked, id] = [];
    const calls = await recordsOf(async () => {
      asked = await pay({ amount: 500 }, { headers: { "x-forwarded-for": "203.0.113.9" } });
      id = asked.body.approvalId;
      await reviewer.decide(id, "approve");
      await author.api("POST", `/approvals/${id}/run`);
      await pay({ amount: 500 });
    });
    expect(calls).toMatchObject([
      {
        member: { email: author.email },
        teams: ["finance"],
        client: { id: "countersign-cli" },
        address: "127.0.0.1",
        outcome: "approval_required",
        rule: "small",
        approvalId: id,
        requestId: asked.headers.get("x-request-id"),
        durationMs: expect.any(Number),
        arguments: null,
      },
      { kind: "run approved", command: "bank_pay", outcome: "ok", approvalId: id, repeat: false },
      { kind: "command", outcome: "ok", approvalId: id, repeat: true },
    ]);
  });
});

describe("the search", () => {
  it("is for auditors and admins", async () => {
    for (const path of ["/calls", "/calls/export", "/calls/usage", "/siem"])
      expect((await reviewer.api("GET", path)).body.code).toBe("policy_denied");
  });

  it("pages through each combination of filters as a plain scan would", async () => {
    const members = [await reviewer.id(), await admin.id()];
    await gateway.sql(
      `insert into tenant.access_log (tenant_id, at, member_id, client_id, action, target, outcome)
       select $1, '2026-01-01Z'::timestamptz + n / 8 * interval '9 hours', ($2::uuid[])[n % 2 + 1], 'old', 'command',
         'c' || n % 3, (array['ok', 'ok', 'ok', 'conflict', 'error'])[n % 5 + 1] from generate_series(0, 59) n`,
      [members],
    );
    const period = { from: "2026-01-01T10:00:00+01:00", to: "2026-01-03" };
    const all = await search({ to: "2026-02-01", limit: 200 });
    expect(all).toHaveLength(60);
    for (const command of ["", "c1"])
      for (const member of ["", reviewer.email.toUpperCase()])
        for (const outcome of ["", "ok", "conflict"]) {
          const found = [];
          for (let cursor = ""; cursor !== null; ) {
            const query = new URLSearchParams({ command, member, outcome, ...period, limit: 11, cursor });
            const page = await auditor.get(`/calls?${query}`);
            found.push(...page.items);
            cursor = page.nextCursor;
          }
          const wanted = all
            .filter(({ at }) => at >= "2026-01-01T09" && at < "2026-01-04")
            .filter((call) => call.command === (command || call.command) && call.outcome === (outcome || call.outcome))
            .filter((call) => !member || call.member.id === members[0]);
          expect(wanted.length).toBeGreaterThan(0);
          expect(found).toEqual(wanted);
        }
  });

  it("refuses a bad filter by its name, and finds nothing for a stranger", async () => {
    for (const bad of ["from=yesterday", "outcome=fine", "member=bob", "to=2026-01-01&from=2026-01-02", "cursor=x"])
      for (const path of bad === "cursor=x" ? ["/calls"] : ["/calls", "/calls/export"]) {
        const { status, body } = await auditor.api("GET", `${path}?${bad}`);
        expect([status, body.detail]).toEqual([400, expect.stringContaining(bad.split("=")[0])]);
      }
    expect(await search({ member: "nobody@example.com" })).toEqual([]);
  });

  it("exports CSV in which a formula stays text", async () => {
    await author.api("POST", `/commands/${encodeURIComponent('=SUM(1,"2")')}`, {});
    const { bytes } = await auditor.api("GET", `/calls/export?outcome=not_found&member=${author.email}`);
    const [newest] = Papa.parse(bytes.toString(), { header: true }).data;
    expect(newest).toMatchObject({ command: `'=SUM(1,"2")`, member_email: author.email, teams: '["finance"]' });
  });

  it("counts use by command and by the teams of that time", async () => {
    await admin.api("PUT", "/groups/finance", { members: [await admin.id()] });
    await author.api("POST", "/commands/bank_echo", {});
    const use = async (by) => (await auditor.get(`/calls/usage?command=bank_echo&by=${by}`)).items;
    expect(await use("command")).toEqual([{ command: "bank_echo", team: null, calls: 3, notOk: 3, members: 1 }]);
    expect(await use("both")).toMatchObject([
      { team: "finance", calls: 2 },
      { team: null, calls: 1 },
    ]);
  });
});

describe("arguments", () => {
  const keep = async (setting) => (await admin.api("PUT", "/call-arguments", setting)).body;

  it("are kept by choice, for providers alone, without named fields and those that policy hides", async () => {
    await keep({ keep: true, blank: ["TO"] });
    const calls = await recordsOf(async () => {
      await pay({ amount: 3, to: ["DE89-3704"] });
      await author.api("POST", "/commands/bank_people", { salary: "90000" });
      await author.api("POST", "/commands/find_resources", { query: "merger" });
    });
    expect(calls.map((call) => call.arguments)).toEqual([
      { amount: 3, to: "[blanked]" },
      { salary: "[blanked]" },
      null,
    ]);
    for (const replica of gateway.product.replicas) expect(replica.log()).not.toContain("DE89-3704");
  });

  it("need a reviewer under dual control to be kept, or to be blanked less", async () => {
    await admin.api("PUT", "/dual-control", { enabled: true });
    expect(await keep({ keep: true, blank: ["to", "iban"] })).toMatchObject({ keep: true });
    expect(await keep({ keep: true, blank: ["iban"] })).toMatchObject({ code: "approval_required" });
    expect(await keep({ keep: false, blank: [] })).toMatchObject({ keep: false });
    expect(await keep({ keep: true, blank: ["to"] })).toMatchObject({ code: "approval_required" });
  });
});
