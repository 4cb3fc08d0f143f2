import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { digestOf } from "#core";
import { Directory } from "../support/members/directory.ts";
import { enrolPasskey, freshly } from "../support/members/passkey.ts";
import { callApi } from "../support/members/person.ts";
import { useGateway } from "../support/product/gateway.ts";
import { startReceiver } from "../support/upstreams/receiver.ts";

const gateway = useGateway();
let bank;
let receiver;
let host;
let amount = 0;

beforeAll(async () => {
  bank = await gateway.bank("bank", { "/payments": () => ({ body: {} }) });
  await gateway.bank("own", { "/payments": () => ({ body: {} }) });
  receiver = await startReceiver();
  host = await gateway.tenant.author.host();
});
afterAll(() => receiver.stop());

const admin = (method: string, path: string, body?) => gateway.tenant.admin.api(method, path, body);
const view = (id: string) => gateway.tenant.auditor.get(`/approvals/${id}`);
async function ask(input = {}, { command = "bank_pay", by = gateway.tenant.author } = {}) {
  const { body } = await by.api("POST", `/commands/${command}`, { amount: ++amount, ...input });
  expect(body.code, JSON.stringify(body)).toBe("approval_required");
  return view(body.approvalId);
}
const approving = ({ id, digest }) => ({ id, digest, decision: "approve" });
const batch = (person, decisions) => freshly(person, "POST", "/approvals/decisions", { decisions });
const outcomes = ({ body }) => body.items.map(({ code, state }) => code ?? state);

describe("a summary", () => {
  it("is in every list, follows the template and the policy, and changes no digest", async () => {
    const { reviewer } = gateway.tenant;
    const { id, digest, summary } = await ask({ amount: 250, to: ["Ada"] });
    expect(summary).toBe('amount: 250, to: ["Ada"]');
    for (const list of ["/inbox", "/approvals"]) expect((await reviewer.get(list)).items[0].summary).toBe(summary);

    const put = (template, command = "bank_pay") => admin("PUT", `/summary-templates/${command}`, { template });
    expect((await put("Pay {sum}")).body.detail).toContain('has no "sum"');
    expect((await put("Pay {amount}", "nothing")).status).toBe(400);
    expect((await reviewer.api("PUT", "/summary-templates/bank_pay", { template: "{to}" })).status).toBe(403);
    expect((await put("Pay {amount} to {to}")).status).toBe(200);
    expect(await view(id)).toMatchObject({ summary: 'Pay 250 to ["Ada"]', digest, state: "pending" });

    const { rules } = await gateway.tenant.admin.get("/providers/bank/policy");
    const hiding = { name: "payees", who: "'reviewer' in member.roles", hideFields: ["to"] };
    await admin("PUT", "/providers/bank/policy", { rules: [...rules, hiding] });
    expect(await reviewer.get(`/approvals/${id}`)).toMatchObject({
      summary: "Pay 250 to (hidden)",
      input: { to: ["Ada"] },
    });
    await admin("PUT", "/providers/bank/policy", { rules });
    expect((await admin("DELETE", "/summary-templates/bank_pay")).status).toBe(204);
    expect((await view(id)).summary).toBe(summary);
  });
});

describe("a caller's reason", () => {
  it("reaches the reviewer, and neither the digest nor the service", async () => {
    const { tools } = await host.listTools();
    const takesReason = (name) =>
      "countersign_reason" in tools.find((tool) => tool.name === name).inputSchema.properties;
    expect([takesReason("bank_pay"), takesReason("bank_people")]).toEqual([true, false]);

    const call = (more) => host.callTool({ name: "bank_pay", arguments: { amount: 777, ...more } });
    const idOf = async (more) => (await call(more))._meta["countersign/refusal"].approvalId;
    const id = await idOf({ countersign_reason: "Invoice 12 is due" });
    expect([await idOf({}), await idOf({ countersign_reason: "Another" })]).toEqual([id, id]);
    const { requesterReason, request, definition, digest } = await view(id);
    expect(requesterReason).toBe("Invoice 12 is due");
    expect(digestOf(request)).toBe(digest);
    expect(JSON.stringify([request, definition])).not.toMatch(/Invoice|countersign_reason/);

    await gateway.tenant.reviewer.decide(id, "approve");
    expect((await call({ countersign_reason: "Invoice, once more" })).isError).toBeFalsy();
    expect(bank.requests).toHaveLength(1);
    expect(JSON.stringify(bank.requests)).not.toMatch(/Invoice|countersign_reason/);
    const long = await gateway.tenant.author.api("POST", "/commands/bank_pay", {
      amount: 1,
      countersign_reason: "x".repeat(4001),
    });
    expect(long.body).toMatchObject({ code: "invalid_input", field: "countersign_reason" });
  });

  it("is offered for a call that only policy holds", async () => {
    const { rules } = await gateway.tenant.admin.get("/providers/bank/policy");
    await admin("PUT", "/providers/bank/policy", {
      rules: [...rules, { name: "ask", commands: ["bank_people"], approvalWhen: "true" }],
    });
    const { tools } = await (await gateway.tenant.author.host()).listTools();
    expect(tools.find(({ name }) => name === "bank_people").inputSchema.properties).toHaveProperty(
      "countersign_reason",
    );
  });
});

it("counts as earlier attempts the same input, then the requester's own, and nobody else's other calls", async () => {
  const { reviewer2, admin: boss } = gateway.tenant;
  const same = await ask({ amount: 5000 });
  const own = await ask({}, { by: reviewer2 });
  await ask({}, { by: boss });
  const { earlierAttempts } = await ask({ amount: 5000 }, { by: reviewer2 });
  expect(earlierAttempts.map(({ id }) => id)).toEqual([same.id, own.id]);
});

describe("a batch", () => {
  it("gives each decision its own outcome, in order", async () => {
    const { reviewer } = gateway.tenant;
    const [first, second, third] = [await ask(), await ask(), await ask()];
    const answer = await batch(reviewer, [
      approving(first),
      { ...approving(second), digest: first.digest },
      { id: second.id, decision: "maybe" },
      null,
      { ...approving(first), id: "nothing" },
      { ...approving(third), decision: "reject", comment: "No." },
      approving(first),
      approving(third),
    ]);
    expect(outcomes(answer)).toEqual([
      ...["approved", "digest_mismatch", "invalid_input", "invalid_input", "not_found"],
      ...["rejected", "approved", "approval_not_open"],
    ]);
    expect(answer.body.items[1]).toMatchObject({ id: second.id, ok: false });
    expect(await view(second.id)).toMatchObject({ state: "pending", decisions: [] });
    expect((await view(first.id)).decisions).toHaveLength(1);
  });

  it("needs a token that can decide, and has a limit", async () => {
    const { reviewer } = gateway.tenant;
    const decisions = [approving(await ask())];
    expect((await reviewer.api("POST", "/approvals/decisions", { decisions })).body.code).toBe("not_eligible");
    const asHost = await callApi(reviewer.origin, await reviewer.hostToken(), "POST", "/approvals/decisions", {
      decisions,
    });
    expect(asHost.status).toBe(401);
    expect((await batch(reviewer, Array(101).fill(decisions[0]))).body.detail).toContain("100");
    expect((await view(decisions[0].id)).state).toBe("pending");
  });
});

describe("confirming one's own call", () => {
  const own = { command: "own_pay" };
  const rule = (terms) => admin("PUT", "/rules/own_pay", terms);

  it("is off by default, and frees no request that is open", async () => {
    const before = await ask({}, own);
    await rule({ selfConfirm: true });
    expect((await gateway.tenant.author.decide(before.id, "approve")).body.code).toBe("not_eligible");
  });

  it("takes a fresh sign-in, is told to the model, and covers nobody else's call", async () => {
    const { author, admin: boss } = gateway.tenant;
    const call = () => host.callTool({ name: "own_pay", arguments: { amount: 888 } });
    const refusal = await call();
    expect(refusal.content[0].text).toContain("they can confirm it themselves");
    const mine = await view(refusal._meta["countersign/refusal"].approvalId);
    const theirs = await ask({}, { ...own, by: boss });
    const stale = await author.api("POST", `/approvals/${mine.id}/decisions`, {
      decision: "approve",
      digest: mine.digest,
    });
    expect(stale.body.code).toBe("not_eligible");
    expect((await author.api("GET", `/approvals/${theirs.id}`)).status).toBe(404);
    expect(outcomes(await batch(author, [approving(theirs), approving(mine)]))).toEqual(["not_eligible", "approved"]);
    expect((await call()).isError).toBeFalsy();
  });

  it("ends with the rule, which an old client turns off by leaving the field out", async () => {
    const { author } = gateway.tenant;
    const [confirmed, waiting] = [await ask({}, own), await ask({}, own)];
    await author.decide(confirmed.id, "approve");
    await rule({ quorum: 1 });
    expect((await view(confirmed.id)).state).toBe("void");
    expect((await author.decide(waiting.id, "approve")).body.code).toBe("not_eligible");
    expect((await author.api("POST", "/commands/own_pay", waiting.input)).body.detail).toContain("A reviewer decides");
  });

  it("is one approval of a quorum, and has its own passkey signature in a batch", async () => {
    const { author } = gateway.tenant;
    await rule({ selfConfirm: true, quorum: 2, requirePasskey: true });
    const { sign } = await enrolPasskey(author);
    const [signed, borrowed, unsigned] = [await ask({}, own), await ask({}, own), await ask({}, own)];
    const passkey = await sign(signed.id, "approve");
    const decisions = [{ ...approving(signed), passkey }, { ...approving(borrowed), passkey }, approving(unsigned)];
    expect(outcomes(await batch(author, decisions))).toEqual(["pending", "passkey_required", "passkey_required"]);
  });

  it.each(["file_compliance_pack", "dual_control"])("cannot be set for %s", async (name) => {
    expect((await admin("PUT", `/rules/${name}`, { selfConfirm: true })).body.detail).toContain(
      "another person always decides",
    );
  });
});

describe("channels", () => {
  const add = async (kind, name, more = {}) =>
    (await admin("POST", "/notifications/channels", { kind, name, url: `${receiver.url}/${name}`, ...more })).body;
  const heard = (name, { id }) =>
    receiver.requests
      .filter(({ path, body }) => path === `/${name}` && body.includes(id))
      .map(({ body }) => JSON.parse(body));
  let finance;
  let scim;
  let platform;

  it("show summaries only if asked to, and serve their team alone", async () => {
    const { reviewer, reviewer2 } = gateway.tenant;
    await admin("PUT", "/groups/finance", { members: [await reviewer2.id()] });
    expect((await add("slack", "typo", { team: "fiannce" })).code).toBe("invalid_input");
    await add("webhook", "plain");
    await add("slack", "room", { showSummary: true });
    finance = await add("webhook", "finance", { team: "finance", showSummary: true });

    const others = await ask({ amount: 9, to: ["<!channel>`\n*x*"], countersign_reason: "my-reason" });
    const byMember = await ask({}, { by: reviewer2 });
    await admin("PUT", "/rules/bank_pay", { approvers: { groups: ["finance"], people: [await reviewer.id()] } });
    const forTeam = await ask();
    await expect.poll(() => ["finance", "room", "plain"].map((name) => heard(name, forTeam).length)).toEqual([1, 1, 1]);
    expect(heard("finance", byMember)[0].data).toMatchObject({ summary: byMember.summary, title: byMember.title });
    expect(heard("finance", others)).toEqual([]);
    expect(Object.keys(heard("plain", others)[0].data)).toEqual(["tenant", "approvalId", "url"]);
    expect(heard("room", others)[0].text.split("\n").slice(1)).toEqual([
      "`Run bank_pay on bank`",
      '`amount: 9, to: ["&lt;!channel&gt;\\u0060\\n*x*"]`',
    ]);
    expect(JSON.stringify(receiver.requests)).not.toContain("my-reason");

    await admin("PUT", "/rules/bank_pay", {});
    expect((await admin("DELETE", "/groups/finance")).body).toMatchObject({
      code: "conflict",
      detail: expect.stringContaining("channel"),
    });
  });

  it("follow a directory's rename of their team, which stays if the directory deletes it", async () => {
    scim = await Directory.of(gateway.tenant.admin);
    const [gone, renamed] = [await scim.addGroup("gone"), await scim.addGroup("ops")];
    const { id } = await add("slack", "ops", { team: "ops", showSummary: true });
    await add("slack", "gone", { team: "gone" });
    await scim.patch(`/Groups/${renamed}`, { op: "Replace", path: "displayName", value: "platform" });
    await scim.must("DELETE", `/Groups/${gone}`);
    expect((await admin("GET", `/notifications/channels/${id}`)).body.team).toBe("platform");
    expect((await admin("GET", "/groups/gone")).body.members).toEqual([]);
    platform = renamed;
  });

  it("fall under dual control, as templates and self-confirmation do", async () => {
    const { author, reviewer } = gateway.tenant;
    await admin("PUT", "/summary-templates/bank_pay", { template: "Pay {amount}" });
    await admin("PUT", "/dual-control", { enabled: true });
    const scope = (body) => admin("PUT", `/notifications/channels/${finance.id}/scope`, body);
    const held = [
      await scope({ team: null, showSummary: true }),
      await admin("PUT", "/summary-templates/bank_pay", { template: "Only {to}" }),
      await admin("DELETE", "/summary-templates/bank_pay"),
      await admin("PUT", "/rules/bank_pay", { selfConfirm: true }),
      await admin("PUT", "/groups/finance", { members: [await author.id()] }),
    ];
    expect(held.map(({ body }) => body.code)).toEqual(Array(5).fill("approval_required"));
    expect((await view(held[1].body.approvalId)).summary).toBe('command: "bank_pay", template: "Only {to}"');
    await scim.join(platform, await scim.addUser("new@corp.example"));
    expect((await admin("GET", "/groups/platform")).body.members).toEqual([]);
    expect((await add("slack", "late", { showSummary: true })).code).toBe("conflict");

    expect((await scope({ team: "finance", showSummary: false })).status).toBe(200);
    const { approvalId } = (await scope({ team: "finance", showSummary: true })).body;
    await reviewer.decide(approvalId, "approve");
    expect((await scope({ team: "finance", showSummary: true })).body.showSummary).toBe(true);
    expect((await gateway.tenant.auditor.get("/ledger/verification")).ok).toBe(true);
  });
});
