import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { motionsOf } from "../../support/motions/motions.ts";
import { BANK } from "../../support/product/gateway.ts";
import { Product } from "../../support/product/product.ts";
import { startHttpService } from "../../support/upstreams/http-service.ts";
import { startMailbox } from "../../support/upstreams/mail.ts";
import { startReceiver } from "../../support/upstreams/receiver.ts";

const product = new Product();
const gateway = {
  tenant: undefined,
  async approved(name, input, by = gateway.tenant.author) {
    const { approvalId } = await command(name, input, by);
    expect((await gateway.tenant.reviewer.decide(approvalId, "approve")).body.state).toBe("approved");
  },
};
const { command, enable, start, reaches, runsOf } = motionsOf(gateway);
const people = [{ n: 1 }, { n: 2 }];
const answers = { people: 200, payments: 200 };
let [mailbox, receiver, bank] = [];

beforeAll(async () => {
  [mailbox, receiver, bank] = await Promise.all([
    startMailbox(),
    startReceiver(),
    startHttpService({
      "/people": ({ query }) => ({ status: answers.people, body: people.filter(({ n }) => n > query.get("fields")) }),
      "/payments": () => ({ status: answers.payments, body: {} }),
    }),
  ]);
  await product.start({ env: { ...mailbox.env, OUTBOUND_ALLOW: "127.0.0.1" } });
  gateway.tenant = await product.tenant({ documents: false });
  const { admin } = gateway.tenant;
  for (const kit of ["motions", "tracker"]) await admin.api("PUT", `/kits/${kit}`, { enabled: true });
  const provider = { kind: "openapi", spec: BANK, baseUrl: bank.url };
  await admin.api("PUT", "/providers/bank", { ...provider, effects: { bank_pay: "write" } });
  await admin.api("PUT", "/providers/vault", provider);
  for (const name of ["ops", "other"])
    await admin.api("POST", "/notifications/channels", { kind: "slack", name, url: `${receiver.url}/${name}` });
});

afterAll(async () => {
  receiver.stop();
  await Promise.all([product.stop(), bank.stop()]);
  await mailbox.stop();
});

const mails = (words) => mailbox.messages.filter(({ text }) => text.includes(words));
const retry = (run_id, more = {}, by?) => command("retry_motion_run", { run_id, ...more }, by);
const paid = (amount) => bank.requests.filter(({ text }) => text === `{"amount":${amount}}`).length;
const poll = {
  run: "bank_people",
  with: { fields: "= string(cursor)" },
  everySeconds: 3600,
  start: 0,
  items: "result.body",
  cursor: "items[size(items) - 1].n",
};
async function firstRun(name, state) {
  await expect.poll(() => runsOf(name)).toHaveLength(1);
  return reaches((await runsOf(name))[0].id, state);
}

describe("a step that notifies", () => {
  it("sends its text as text to the members and channels that it names, and to nobody else", async () => {
    const { auditor } = gateway.tenant;
    const notify = { to: "= trigger.input.to", channels: ["ops"], message: "= 'Overdue: ' + trigger.input.what" };
    await enable({ name: "tell", steps: [{ id: "tell", notify }] });
    const to = `${auditor.email.toUpperCase()}, outsider@example.com`;
    const run = await reaches(await start("tell", { to, what: "<!channel>\nSign in here" }), "done");
    expect(run.steps[0].note).toBe("outsider@example.com cannot be told: no member has this address.");
    await expect.poll(() => mails("Overdue").map(({ to }) => to)).toEqual([[auditor.email]]);
    expect(mails("Overdue")[0].text).toContain("> Overdue: <!channel>\n> Sign in here\n");
    const posts = () => receiver.requests.filter(({ body }) => body.includes("Overdue"));
    await expect.poll(() => posts().map(({ path }) => path)).toEqual(["/ops"]);
    expect(posts()[0].body).toContain("Overdue: &lt;!channel&gt;");
    expect(JSON.stringify(await auditor.get("/ledger?limit=20"))).not.toContain("Overdue");
  });

  it("fails when nobody can be told", async () => {
    await enable({ name: "lost", steps: [{ id: "tell", notify: { to: "= trigger.input.to", message: "Hello" } }] });
    expect((await reaches(await start("lost", { to: "x@example.com" }), "failed")).reason).toContain("no member has");
  });

  it.each([
    [{ to: "outsider@example.com" }, "no member has this address"],
    [{ channels: ["opps"] }, "no channel has this name"],
    [{ to: [7] }, "must give an email address"],
    [{}, "Name someone"],
  ])("does not validate with %j", async (who, words) => {
    const steps = [{ id: "tell", notify: { ...who, message: "Hello" } }];
    const source = stringify({ name: "draft", title: "Draft", trigger: "manual", steps });
    const { problems } = (await gateway.tenant.author.api("POST", "/motions/validation", { source })).body;
    expect(problems).toMatchObject([{ rule: "recipients", message: expect.stringContaining(words) }]);
  });
});

describe("a run that failed", () => {
  it("goes on from the failed step with its poll's records, for its author alone", async () => {
    const steps = [
      { id: "issue", run: "create_issue", with: { title: "Once" } },
      { id: "pay", run: "bank_pay", with: { amount: "= size(trigger.items) + 100" } },
    ];
    answers.payments = 422;
    await enable({ name: "resumed", trigger: { poll }, steps, output: "= steps.issue.number" });
    const { id } = await firstRun("resumed", "failed");
    answers.payments = 200;
    expect((await retry(id, {}, gateway.tenant.reviewer2)).code).toBe("policy_denied");
    const both = await Promise.all([retry(id), retry(id)]);
    expect(both.map(({ code, run_id }) => code ?? run_id).sort()).toEqual([id, "conflict"].sort());
    expect((await reaches(id, "done")).output).toBe(1);
    expect(paid(102)).toBe(2);
  });

  it("sends each message of a loop once, and is not tried again after a write's outcome was lost", async () => {
    const turn = [
      { id: "tell", notify: { channels: ["other"], message: "= 'Paying ' + string(item)" } },
      { id: "pay", run: "bank_pay", with: { amount: "= item" } },
    ];
    await enable({ name: "looped", steps: [{ id: "all", each: "[201, 202]", max: 2, steps: turn }] });
    answers.payments = 422;
    const { id } = await reaches(await start("looped"), "failed");
    answers.payments = 200;
    await retry(id);
    await reaches(id, "done");
    const posts = () => receiver.requests.flatMap(({ body }) => body.match(/Paying \d+/) ?? []).sort();
    await expect.poll(posts).toEqual(["Paying 201", "Paying 202"]);

    answers.payments = 500;
    const lost = await reaches(await start("looped"), "unknown");
    answers.payments = 200;
    await command("disable_motion", { name: "looped" });
    await enable({ name: "looped", steps: [] });
    for (const from_start of [false, true]) expect((await retry(lost.id, { from_start })).code).toBe("conflict");
  });

  it("is not begun again if it was cancelled while a write was with its service", async () => {
    const definition = { name: "cut-off", steps: [{ id: "pay", run: "bank_pay", with: { amount: 303 } }] };
    await enable(definition);
    const answer = bank.routes["/payments"];
    bank.routes["/payments"] = () => undefined;
    const id = await start("cut-off");
    await expect.poll(() => paid(303)).toBe(1);
    bank.routes["/payments"] = answer;
    await enable({ ...definition, title: "Another" });
    expect((await retry(id, { from_start: true })).detail).toContain("step pay was sent");
  });

  it("gives its trigger to a mended version once, and only when asked to begin again", async () => {
    await enable({ name: "mended", steps: [], output: "= trigger.input.wrnog" });
    const { id } = await reaches(await start("mended", { wrong: 5 }), "failed");
    await enable({ name: "mended", steps: [], output: "= trigger.input.wrong" });
    expect((await retry(id)).detail).toContain("only be run from the start");
    const { run_id } = await retry(id, { from_start: true });
    expect((await reaches(run_id, "done")).output).toBe(5);
    expect((await retry(id, { from_start: true })).detail).toContain(run_id);
  });

  it("asks again for a request that was withdrawn, and not for one that was rejected", async () => {
    const { author, reviewer } = gateway.tenant;
    await enable({ name: "gated", steps: [{ id: "pay", run: "vault_pay", with: { amount: 7 } }] });
    const id = await start("gated");
    const request = async () => (await reaches(id, "waiting")).steps[0].approvalId;
    const first = await request();
    await author.api("POST", `/approvals/${first}/withdrawal`, {});
    await reaches(id, "failed");
    await retry(id);
    const second = await request();
    expect(second).not.toBe(first);
    await reviewer.decide(second, "reject", { comment: "No" });
    await reaches(id, "failed");
    await retry(id);
    expect((await reaches(id, "failed")).reason).toContain("rejected");
    expect(paid(7)).toBe(0);
  });
});

it("tells the author once of a poll that cannot read, and passes the motion on with its cursor after they leave", async () => {
  const { admin, author, reviewer2 } = gateway.tenant;
  await enable({ name: "passed", trigger: { poll }, steps: [], output: "= trigger.items" });
  await firstRun("passed", "done");
  answers.people = 403;
  for (const _ of [1, 2]) {
    await product.sql("update tenant.motions set next_at = now(), reason = null where name = 'passed'");
    await product.sql("update graphile_worker._private_jobs set run_at = now() where payload ->> 'id' = 'passed'");
    await expect.poll(async () => (await author.get("/motions/passed")).reason).toContain("could not start");
  }
  const told = () => mails("/motions/passed").map(({ to, subject }) => [...to, subject.split("] ")[1]]);
  await expect.poll(told).toEqual([[author.email, "A motion could not start a run"]]);
  answers.people = 200;

  expect((await command("take_over_motion", { name: "passed" })).code).toBe("conflict");
  await admin.api("DELETE", `/members/${(await author.get("/me")).id}`);
  await expect.poll(() => told().slice(1)).toEqual([[admin.email, "A motion was paused"]]);
  people.push({ n: 3 });
  const { name, version } = await command("take_over_motion", { name: "passed" }, reviewer2);
  expect((await reviewer2.get("/motions/passed")).state).toBe("paused");
  await gateway.approved("enable_motion", { name, version }, reviewer2);
  await command("enable_motion", { name, version }, reviewer2);
  gateway.tenant.author = reviewer2;
  await expect.poll(() => runsOf("passed")).toHaveLength(2);
  expect((await reaches((await runsOf("passed"))[0].id, "done")).output).toEqual([{ n: 3 }]);
});
