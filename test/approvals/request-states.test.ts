import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { pino } from "pino";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { APPROVAL_STATES } from "#api";
import { SYSTEM } from "#core";
import { Database } from "#db";
import { Ledger, openBus } from "#ledger";
import { endClaim, NEXT_STATES } from "../../packages/approvals/states.ts";
import { enrolPasskey } from "../support/members/passkey.ts";
import { runCli } from "../support/product/cli.ts";
import { BANK, useOwnGateway } from "../support/product/gateway.ts";
import { startReceiver } from "../support/upstreams/receiver.ts";

const gateway = useOwnGateway(1);
const { product, approved } = gateway;
const run = (command, input, person = gateway.tenant.author) => person.api("POST", `/commands/${command}`, input);
const view = (id, person = gateway.tenant.author) => person.get(`/approvals/${id}`);
const stateOf = async (id) => (await view(id)).state;
const verification = (tenant = gateway.tenant) => tenant.admin.get("/ledger/verification");
const endLease = (id) => product.sql("update tenant.approvals set lease_until = now() where id = $1", [id]);
/** As the database's owner could, past the trigger. */
const force = (id, values) =>
  product.sql(`set session_replication_role = replica; update tenant.approvals set ${values} where id = '${id}'`);

/** Runs a statement as the service's own role, and gives Postgres's refusal, if any. */
async function asService(statement: string, keep = false) {
  const client = new pg.Client(product.database.runtimeUrl);
  await client.connect();
  const script = `begin; set local countersign.tenant = '${gateway.tenant.id}'; ${statement}; ${keep ? "commit" : "rollback"}`;
  return client
    .query(script)
    .then(
      () => undefined,
      (error) => error.message,
    )
    .finally(() => client.end());
}

/** A bank that holds each payment until the test answers it. */
async function slowBank(name: string) {
  const answers = [];
  const bank = await gateway.bank(name, { "/payments": () => new Promise((answer) => answers.push(answer)) });
  const start = async (amount: number) => {
    const before = answers.length;
    const call = run(`${name}_pay`, { amount });
    await vi.waitUntil(() => answers.length > before, { timeout: 30_000 });
    return { call, answer: answers[before] };
  };
  return { bank, start };
}

describe("a request's state", () => {
  it("is changed by one file alone", () => {
    const sources = ["apps", "packages"]
      .flatMap((top) => readdirSync(top, { recursive: true }).map((path) => join(top, path)))
      .filter((path) => /(?<!\.test)\.tsx?$/.test(path));
    const holding = (pattern) => sources.filter((path) => pattern.test(readFileSync(path, "utf8")));
    expect(holding(/(update|insert into|delete from)\s+tenant\.approvals\b/)).toEqual(["packages/approvals/states.ts"]);
    expect(
      holding(/(from|join)\s+tenant\.approvals\b/).filter((path) => !path.startsWith("packages/approvals/")),
    ).toEqual([]);
  });

  it("changes in Postgres only as the design allows, and its result never", async () => {
    await gateway.bank("pairs");
    const id = await approved("pairs_pay", { amount: 1 });
    const allowed = {};
    for (const from of APPROVAL_STATES) {
      await force(id, `state = '${from}'`);
      allowed[from] = [];
      for (const to of APPROVAL_STATES.filter((state) => state !== from)) {
        const refusal = await asService(`update tenant.approvals set state = '${to}' where id = '${id}'`);
        if (refusal) expect(refusal).toContain(`cannot go from ${from} to ${to}`);
        else allowed[from].push(to);
      }
    }
    const sorted = (lists) => Object.fromEntries(APPROVAL_STATES.map((state) => [state, lists[state].toSorted()]));
    // Leaving `failed` needs a resolution and a late answer, which this request lacks.
    expect(sorted(allowed)).toEqual(sorted({ ...NEXT_STATES, failed: [] }));
    expect(allowed.done).toEqual([]);

    await force(id, "state = 'approved'");
    await run("pairs_pay", { amount: 1 });
    expect(await asService(`update tenant.approvals set result = null where id = '${id}'`)).toMatch(/cannot change/);
    const copy = `insert into tenant.approvals select (jsonb_populate_record(a, '{"id": "${randomUUID()}", "ledger_seq": 0, "state": "approved"}')).* from tenant.approvals a where id = '${id}'`;
    expect(await asService(copy)).toMatch(/cannot begin as approved/);
  });

  it("is checked by a trigger without which no replica starts", async () => {
    await product.sql("alter table tenant.approvals disable trigger allowed_changes");
    const { code, stderr } = await runCli(["serve"], product.env).finally(() =>
      product.sql("alter table tenant.approvals enable trigger allowed_changes"),
    );
    expect([code, stderr]).toEqual([1, expect.stringContaining("tenant.approvals does not check changes of state")]);
  });

  it("fails verification when it is not what its entries say, also after it has run again", async () => {
    const tenant = await product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } });
    const bank = await gateway.service();

    await gateway.register("bank", { kind: "openapi", spec: BANK, baseUrl: bank.url }, tenant.admin);
    const id = await approved("bank_pay", { amount: 1 }, tenant);
    await run("bank_pay", { amount: 1 }, tenant.author);
    expect((await verification(tenant)).ok).toBe(true);

    await force(id, "digest = 'x' || digest");
    expect((await verification(tenant)).failure.reason).toMatch(/digest .* is not the one that it opened with/);
    await force(id, "digest = substr(digest, 2), state = 'approved', result = null");
    expect((await verification(tenant)).failure.reason).toMatch(
      new RegExp(`${id} is approved, but entry \\d+ left it done`),
    );
    await run("bank_pay", { amount: 1 }, tenant.author);
    expect((await verification(tenant)).failure.reason).toMatch(/from done to running, which no request may do/);
  });
});

describe("an answer that we hold", () => {
  const refuseOutcomes = (sqlState: string) =>
    product.sql(`
      create or replace function public.refuse() returns trigger language plpgsql as $$
        begin raise sqlstate '${sqlState}'; end $$;
      create trigger refuse before update of result on tenant.approvals for each row execute function public.refuse()`);
  const takeOutcomes = () => product.sql("drop trigger if exists refuse on tenant.approvals");

  it.each([
    ["read-only", "25006", 1],
    ["out of disk", "53100", 2],
  ])("reaches its caller while Postgres is %s, and is recorded afterwards", async (_how, sqlState, amount) => {
    const { bank, start } = await slowBank(`held${amount}`);
    const id = await approved(`held${amount}_pay`, { amount });
    const { call, answer } = await start(amount);
    await refuseOutcomes(sqlState);
    onTestFinished(takeOutcomes);
    answer({ body: { id: "p1" } });
    expect((await call).body).toEqual({ status: 200, body: { id: "p1" } });
    expect(await stateOf(id)).toBe("running");
    if (amount === 2) await endLease(id);
    await takeOutcomes();
    await expect.poll(() => view(id)).toMatchObject({ state: "done", reason: null, result: { body: { id: "p1" } } });
    expect(bank.requests).toHaveLength(1);
  });

  it("passes a write queue that is full", async () => {
    const { start } = await slowBank("queued");
    const id = await approved("queued_pay", { amount: 1 });
    const { call, answer } = await start(1);
    const { author } = gateway.tenant;
    const blocker = new pg.Client(product.database.superuserUrl);
    await blocker.connect();
    onTestFinished(() => blocker.end());
    await blocker.query("begin");
    await blocker.query("select from tenant.ledger_heads where tenant_id = $1 for update", [gateway.tenant.id]);
    const writes = Array.from({ length: 501 }, () => author.api("POST", `/approvals/${randomUUID()}/withdrawal`));
    expect((await Promise.race(writes)).status).toBe(429);
    answer({ body: { id: "p1" } });
    // The caller gets the service's answer although its record still waits.
    expect([(await call).status, await stateOf(id)]).toEqual([200, "running"]);
    await blocker.query("rollback");
    await Promise.all(writes);
    expect(await stateOf(id)).toBe("done");
    const lines = product.replicas.flatMap((replica) => replica.log().split("\n"));
    expect(lines.filter((line) => line.includes(id) && line.includes("could not record"))).toEqual([]);
  });

  it("cannot touch a later claim of the same request", async () => {
    const { start } = await slowBank("twice");
    const id = await approved("twice_pay", { amount: 1 });
    const first = await start(1);
    const [{ claim }] = await product.sql("select claim from tenant.approvals where id = $1", [id]);
    first.answer({ status: 401 });
    await first.call;
    const second = await start(1);

    const log = pino({ level: "silent" });
    const db = new Database(product.database.runtimeUrl, log, 1);
    const ledger = new Ledger(db, openBus(undefined, log), async () => {});
    for (const ending of [
      { outcome: "not sent" },
      { outcome: "unknown", reason: "" },
      { outcome: "failed", result: {} },
    ])
      await ledger.write(gateway.tenant.id, (tx) => endClaim(tx, SYSTEM, { id: claim, approvalId: id }, ending));
    await db.close();
    expect(await stateOf(id)).toBe("running");
    second.answer({ body: {} });
    await second.call;
    expect(await stateOf(id)).toBe("done");
  });

  it("corrects a resolution of failed, voids the request that it freed, and tells people", async () => {
    const { admin, reviewer } = gateway.tenant;
    const receiver = await startReceiver();
    const channel = await admin.api("POST", "/notifications/channels", { kind: "webhook", url: receiver.url });
    const { bank, start } = await slowBank("late");
    const id = await approved("late_pay", { amount: 1 });
    const { call, answer } = await start(1);
    await endLease(id);
    expect((await reviewer.resolve(id, "failed")).body.state).toBe("failed");
    const again = await approved("late_pay", { amount: 1 });

    answer({ body: { id: "p1" } });
    await call;
    expect(await view(id)).toMatchObject({ state: "done", lateAnswer: "done", resolution: { outcome: "failed" } });
    expect(await view(again)).toMatchObject({ state: "void", reason: expect.stringContaining("did run after all") });
    expect((await run("late_pay", { amount: 1 })).headers.get("countersign-approval")).toBe(id);
    expect(bank.requests).toHaveLength(1);
    await expect.poll(() => receiver.requests.map(({ body }) => JSON.parse(body).type)).toContain("request.corrected");
    expect((await verification()).ok).toBe(true);
    await admin.api("DELETE", `/notifications/channels/${channel.body.id}`);
    receiver.stop();
  });

  it("is kept beside a resolution of done that it contradicts, and is not served as a success", async () => {
    const { start } = await slowBank("wrong");
    const id = await approved("wrong_pay", { amount: 1 });
    const { call, answer } = await start(1);
    await endLease(id);
    await gateway.tenant.reviewer.resolve(id, "done");
    answer({ status: 422, body: { error: "no funds" } });
    await call;
    expect(await view(id)).toMatchObject({ state: "done", lateAnswer: "failed", result: { status: 422 } });
    expect((await run("wrong_pay", { amount: 1 })).body.detail).toMatch(/came later, was a failure/);
  });
});

describe("resolving a lost outcome", () => {
  async function lost(name: string, rule, approve) {
    const bank = await gateway.bank(name, { "/payments": () => ({ status: 502 }) });
    expect((await gateway.tenant.admin.api("PUT", `/rules/${name}_pay`, rule)).status).toBe(200);
    const id = (await run(`${name}_pay`, { amount: 1 })).body.approvalId;
    await approve(id);
    expect((await run(`${name}_pay`, { amount: 1 })).body.code).toBe("outcome_unknown");
    return { id, bank };
  }

  it("needs the rule's approvers, quorum and passkeys, and the input stays blocked until then", async () => {
    const { reviewer, add } = gateway.tenant;
    const [one, two] = [await add("one", ["reviewer"]), await add("two", ["reviewer"])];
    const keys = new Map([
      [one, await enrolPasskey(one)],
      [two, await enrolPasskey(two)],
    ]);
    const signed = async (person, id, word) => ({ passkey: await keys.get(person).sign(id, word) });
    const rule = { approvers: { people: [await one.id(), await two.id()] }, quorum: 2, requirePasskey: true };
    const { id, bank } = await lost("strict", rule, async (id) => {
      for (const person of [one, two]) await person.decide(id, "approve", await signed(person, id, "approve"));
    });
    // A rule that is weakened afterwards releases nothing.
    await gateway.tenant.admin.api("PUT", "/rules/strict_pay", {});

    expect((await reviewer.resolve(id, "failed")).body.code).toBe("not_eligible");
    expect((await one.resolve(id, "failed")).body.code).toBe("passkey_required");
    for (const word of ["approve", "done"])
      expect((await one.resolve(id, "failed", await signed(one, id, word))).body.code).toBe("passkey_required");
    for (const [person, outcome] of [
      [one, "failed"],
      [one, "failed"],
      [two, "done"],
    ])
      expect((await person.resolve(id, outcome, await signed(person, id, outcome))).body.state).toBe("unknown");
    expect((await run("strict_pay", { amount: 1 })).body.code).toBe("outcome_unknown");

    const { body } = await two.resolve(id, "failed", await signed(two, id, "failed"));
    expect(body).toMatchObject({ state: "failed", resolution: { email: two.email }, findings: [{}, {}] });
    expect((await run("strict_pay", { amount: 1 })).body.code).toBe("approval_required");
    expect([bank.requests.length, (await verification()).ok]).toEqual([1, true]);
  });

  it("falls to today's rule when those approvers have left", async () => {
    const { admin, reviewer, add } = gateway.tenant;
    const leaver = await add("leaver", ["reviewer"]);
    const people = [await leaver.id()];
    const { id } = await lost("left", { approvers: { people } }, (id) => leaver.decide(id, "approve"));
    await admin.api("DELETE", `/members/${people[0]}`);
    expect((await reviewer.resolve(id, "done")).body.code).toBe("not_eligible");
    await admin.api("PUT", "/rules/left_pay", {});
    expect((await reviewer.resolve(id, "done")).body.state).toBe("done");
  });
});
