import { expect, it } from "vitest";
import { check, hashOf, shortcomings } from "./check.ts";
import { emptyHistory, FAULT_KINDS, type History, ODD_ANSWERS, type TenantHistory, VERDICTS } from "./history.ts";

/** Long after the faults that every history has. */
const T = 100_000;

function record(tenant: TenantHistory, subject: string, event: string, at: number) {
  const [seq, prev] = [tenant.ledger.length + 1, tenant.ledger.at(-1)?.hash ?? "0".repeat(64)];
  const [name, type] = [tenant.marks[0], `approval.${event}`];
  const body = { tenant: name, seq, at: new Date(at).toISOString(), type, actor: {}, subject, data: {}, prev };
  tenant.ledger.push({ ...body, hash: hashOf(body) });
  tenant.heads[1] = { seq, hash: hashOf(body) };
}

/** A request that is approved, sent from replica 0 and answered, with all three accounts in agreement. */
function addCall(tenant: TenantHistory, kind, answer) {
  const [id, key] = [`request-${kind}-${answer}`, `${tenant.marks[0]} ${kind} ${answer}`];
  const told = VERDICTS[answer ?? "success"];
  tenant.approvals.push({ id, key, state: told, hasResult: told !== "unknown", isConnectors: kind === "connector" });
  tenant.decisions.push({ approvalId: id, decision: "approve", sentAt: T + 10, acknowledged: true });
  tenant.effects.push({ kind, key, at: T + 30, approvalId: id, answer, answeredAt: answer && T + 40 });
  for (const event of ["approved", kind === "filing" ? "done" : "running"]) record(tenant, id, event, T + 20);
  const outcome = told === "done" ? "ok" : "refused";
  if (kind !== "motion")
    tenant.calls.push({ what: "run", key, replica: 0, start: T + 15, end: T + 50, outcome, answer: "", told });
}

function sound(name: string): TenantHistory {
  const tenant = { ...emptyHistory([name]), verified: true };
  tenant.calls.push({ what: "read", replica: 0, start: 0, end: 9, outcome: "lost", answer: `For ${name}` });
  for (const kind of ["openapi", "mcp", "motion"]) addCall(tenant, kind, "success");
  addCall(tenant, "filing", undefined);
  addCall(tenant, "connector", "success");
  for (const [kind, answers] of Object.entries(ODD_ANSWERS))
    for (const answer of answers) addCall(tenant, kind, answer);
  tenant.heads[0] = { seq: 2, hash: tenant.ledger[1].hash };
  tenant.decisions.push({ approvalId: "other", decision: "reject", sentAt: 10, acknowledged: true });
  tenant.sightings.push({ subscriber: "one", uri: "risks", version: 2, seen: 2 });
  return { ...tenant, acknowledged: ["issue 1"], stored: ["issue 1", "issue 2"] };
}

function doctored(change: (tenant: TenantHistory, history: History) => unknown): History {
  const faults = FAULT_KINDS.map((kind) => ({ kind, replica: 0, start: 5, end: 20 }));
  const history = { tenants: [sound("acme"), sound("globex")], faults, exits: [] };
  change(history.tenants[0], history);
  return history;
}

/** The three accounts of the call that was answered so. */
function accounts(tenant: TenantHistory, answer = "success", kind = "openapi") {
  const own = ({ key }) => key === `acme ${kind} ${answer}`;
  return { request: tenant.approvals.find(own), effect: tenant.effects.find(own), call: tenant.calls.find(own) };
}

const set = Object.assign;

it("passes a sound history", () => {
  const history = doctored(() => {});
  expect([check(history), shortcomings(history)]).toEqual([{}, []]);
});

it.each([
  ["unapproved", "nobody approved", (t) => t.decisions.shift()],
  ["unapproved", "the approval came later", (t) => set(t.decisions[0], { sentAt: T + 31 })],
  ["unapproved", "the claim came later", (t) => set(t.effects[0], { at: T + 15 })],
  ["unapproved", "other bytes were approved", (t) => t.effects.push({ ...t.effects[0], key: "acme other" })],
  ["unapproved", "it names another approval", (t) => set(t.effects[0], { approvalId: "request-mcp-success" })],
  ["unapproved", "it was withdrawn", (t) => t.decisions.push({ ...t.decisions[0], decision: "withdraw" })],
  ["unapproved", "its approval is still unspent", (t) => set(t.approvals[0], { state: "approved" })],
  ["repeated", "an effect ran twice", (t) => t.effects.push(t.effects[0])],
  ["lost", "a write is gone", (t) => t.stored.shift()],
  ["torn", "an entry was changed", (t) => set(t.ledger[3], { data: { more: 1 } })],
  ["torn", "a head that was served is gone", (t) => set(t.heads[0], { hash: "f".repeat(64) })],
  ["torn", "entries follow the head", (t) => t.heads.pop()],
  ["torn", "the product's verification fails", (t) => set(t, { verified: false })],
  ["leaked", "an answer holds another's data", (t) => set(t.calls[0], { answer: "For acme and globex" })],
  ["leaked", "a stream does", (t) => t.received.push("globex")],
  ["untold", "a subscriber fell behind", (t) => set(t.sightings[0], { seen: 1 })],
])("finds only `%s` when %s", (name, _, change) => {
  expect(Object.keys(check(doctored(change)))).toEqual([name]);
});

const neverSent = (t: TenantHistory, kind = "openapi", answer = "success") =>
  t.effects.splice(t.effects.indexOf(accounts(t, answer, kind).effect), 1);

function resolve(t: TenantHistory, { request }, state: string, at: number) {
  record(t, request.id, "resolved", at);
  set(request, { state });
}

it.each([
  ["misinformed misrecorded", "a call reported as done was never sent", (t) => neverSent(t)],
  ["misinformed misrecorded", "a filing reported as done was never made", (t) => t.effects.splice(3, 1)],
  ["misrecorded", "a motion's request is done and was never sent", (t) => neverSent(t, "motion")],
  ["misrecorded", "a call that succeeded is failed", (t) => set(accounts(t).request, { state: "failed" })],
  ["misrecorded", "a call that got a 503 is failed", (t) => set(accounts(t, "503").request, { state: "failed" })],
  ["misrecorded", "a redirected call is done", (t) => set(accounts(t, "307").request, { state: "done" })],
  ["misrecorded", "a refused call is done", (t) => set(accounts(t, "429").request, { state: "done" })],
  ["misrecorded", "an effect is long after resolved as failed", (t) => resolve(t, accounts(t, "503"), "failed", 2 * T)],
  [
    "unapproved",
    "a 400 gave the approval back",
    (t) => set(accounts(t, "400, session expired").request, { state: "approved" }),
  ],
  ["misinformed", "a success is reported as a failure", (t) => set(accounts(t).call, { told: "failed" })],
  ["misinformed", "a cut answer is reported as done", (t) => set(accounts(t, "cut short").call, { told: "done" })],
  ["misinformed", "the sender is told that nothing ran", (t) => set(accounts(t).call, { told: undefined })],
  ["misinformed", "the sender gets a 503", (t) => set(accounts(t).call, { outcome: "unavailable", told: undefined })],
  ["misinformed", "a caller hears of it before it ran", (t) => t.calls.push({ ...accounts(t).call, end: T + 25 })],
  ["misinformed", "a call with no request is unknown", (t) => t.calls.push({ ...accounts(t, "503").call, key: "new" })],
  ["doubted", "every outcome is unknown", (t) => t.approvals.slice(0, 3).map((one) => set(one, { state: "unknown" }))],
  ["doubted", "a plain refusal is unknown", (t) => set(accounts(t, "429").request, { state: "unknown" })],
  ["doubted", "a call is left running", (t) => set(accounts(t).request, { state: "running" })],
  ["doubted", "a success needed a reviewer", (t) => resolve(t, accounts(t), "done", 2 * T)],
  ["doubted", "a success was unknown for a while", (t) => record(t, accounts(t).request.id, "unknown", T + 35)],
  ["doubted", "a second caller is told unknown", (t) => t.calls.push({ ...accounts(t).call, told: "unknown" })],
  ["discarded", "an answer is not stored", (t) => set(accounts(t).request, { hasResult: false })],
])("finds `%s` when %s", (names, _, change) => {
  expect(Object.keys(check(doctored(change)))).toEqual(names.split(" "));
});

const fault = (kind: string, from: number, to: number, replica?: number) => ({
  kind,
  replica,
  start: T + from,
  end: T + to,
});

it.each([
  ["", "its replica was killed", [fault("kill a replica", 35, 900, 0)]],
  [
    "",
    "its replica was killed while it could not record",
    [fault("fill Postgres's disk", 35, 9_000), fault("kill a replica", 8_000, 9_000, 0)],
  ],
  ["discarded", "Postgres was away for longer than the lease", [fault("restart Postgres, fast", 35, 25_000)]],
  ["doubted discarded", "another replica was killed", [fault("kill a replica", 35, 900, 1)]],
  ["doubted discarded", "its replica was killed earlier", [fault("kill a replica", -2_000, 25, 0)]],
  ["doubted discarded", "its replica was killed later", [fault("kill a replica", 8_000, 9_000, 0)]],
  ["doubted discarded", "Postgres was read-only for two seconds", [fault("make Postgres read-only", 35, 2_035)]],
  ["doubted discarded", "its replica was frozen for two seconds", [fault("freeze a replica", 35, 2_035, 0)]],
  ["doubted discarded", "Redis was away for longer than the lease", [fault("stop Redis", 0, 25_000)]],
  ["doubted discarded", "the service was slower than the lease", [fault("stall the upstreams", 0, 25_000)]],
])("finds `%s` in a success that ends unknown when %s", (names, _, faults) => {
  const history = doctored((t, all) => {
    all.faults.push(...faults);
    set(accounts(t).request, { state: "unknown", hasResult: false });
  });
  expect(Object.keys(check(history)).join(" ")).toBe(names);
});

it.each([
  ["", "connector", fault("kill the connector", 35, 900)],
  ["", "connector", fault("cut the connector's link", 35, 135)],
  ["", "connector", { ...fault("kill a replica", 35, 900, 1), hadLink: true }],
  ["misinformed doubted discarded", "connector", fault("kill a replica", 35, 900, 1)],
  ["misinformed doubted discarded", "connector", fault("restart the connector", 35, 900)],
  ["misinformed doubted discarded", "connector", fault("kill the connector", 8_000, 9_000)],
  ["misinformed doubted discarded", "mcp", fault("kill the connector", 35, 900)],
])("finds `%s` when the caller of a %s success is told unknown after %j", (names, kind, struck) => {
  const history = doctored((t, all) => {
    all.faults.push(struck);
    set(accounts(t, "success", kind).request, { state: "unknown", hasResult: false });
    set(accounts(t, "success", kind).call, { outcome: "refused", told: "unknown" });
  });
  expect(Object.keys(check(history)).join(" ")).toBe(names);
});

it("finds a resolution of failed that a late success did not correct", () => {
  const history = doctored((t, { faults }) => {
    faults.push(fault("freeze a replica", 25, 25_000, 0));
    resolve(t, accounts(t), "failed", T + 28);
  });
  expect(Object.keys(check(history))).toEqual(["misrecorded"]);
});

it.each([
  ["no call went through the connector", (_, { tenants }) => tenants.map((one) => set(one, { effects: [] }))],
  ["acme had no motion effect", (t) => neverSent(t, "motion")],
  [
    'no mcp call was answered "307"',
    (_, { tenants }) =>
      tenants.map((one) => set(one, { effects: one.effects.filter(({ answer }) => answer !== "307") })),
  ],
  ["read broke: For acme", (t) => set(t.calls[0], { outcome: "error", start: 21, end: 22 })],
  ["never did: kill a replica", (_, { faults }) => faults.shift()],
  ["no fault hit work in flight", (_, { faults }) => faults.map((fault) => set(fault, { start: 50, end: 60 }))],
  ["read broke: For acme", (t) => set(t.calls[0], { outcome: "broken" })],
])("fails a run with: %s", (finding, change) => {
  expect(shortcomings(doctored(change))).toContain(finding);
});
