import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { approved, ask, assemble, file, filingsOf } from "../support/compliance/filing.ts";
import { Browser } from "../support/members/browser.ts";
import { signIn } from "../support/members/oauth.ts";
import { enrolPasskey } from "../support/members/passkey.ts";
import { callApi, Person } from "../support/members/person.ts";
import { runCli } from "../support/product/cli.ts";
import { useProduct } from "../support/product/product.ts";

// The numbers are those of the list in docs/approvals.md.
const product = useProduct();
const FILING = "/rules/file_compliance_pack";
let acme;
let host;
let ids;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
  ids = { reviewer: await acme.reviewer.id(), reviewer2: await acme.reviewer2.id(), auditor: await acme.auditor.id() };
});

const setRule = (rule) => acme.admin.api("PUT", FILING, rule);
const view = (id) => acme.auditor.get(`/approvals/${id}`);
const stateAfter = async (person, id, decision = "approve", extra = {}) => {
  const { body } = await person.decide(id, decision, extra);
  return body.code ?? body.state;
};
const askAnew = async () => ask(host, await assemble(host));

describe("rules", () => {
  beforeEach(() => setRule({}).then(() => {}));

  it("quorum counts people, not tokens, clicks or groups", async () => {
    await acme.admin.api("PUT", "/groups/Risk", { members: [ids.reviewer, ids.reviewer2] });
    await acme.admin.api("PUT", "/groups/Legal", { members: [ids.reviewer] });
    await setRule({ quorum: 2, approvers: { people: [ids.reviewer], groups: ["Risk", "Legal"] } });
    const draft = await assemble(host);
    const id = await ask(host, draft);
    const sameAgain = new Person(product.origin, acme.slug, acme.reviewer.email, acme.reviewer.password);
    for (const person of [acme.reviewer, acme.reviewer, sameAgain])
      expect(await stateAfter(person, id)).toBe("pending");
    expect(await ask(host, draft)).toBe(id);
    expect(await stateAfter(acme.reviewer2, id)).toBe("approved");
    expect((await file(host, draft)).structuredContent.approvers).toHaveLength(2);
    expect((await acme.admin.api("DELETE", "/groups/Risk")).status).toBe(409);

    const other = await askAnew();
    await acme.reviewer.decide(other, "approve");
    expect(await stateAfter(acme.reviewer2, other, "reject")).toBe("rejected");
  });

  it("weakening releases no open request, and admits nobody new to it", async () => {
    await setRule({ quorum: 2 });
    const draft = await assemble(host);
    const id = await ask(host, draft);
    await acme.reviewer.decide(id, "approve");
    await setRule({ quorum: 1, runOnApproval: true });
    expect(await ask(host, draft)).toBe(id);
    expect(await stateAfter(await acme.add("latecomer", ["reviewer"]), id)).toBe("not_eligible");

    await setRule({ approvers: { people: [ids.reviewer] } });
    const named = await askAnew();
    await setRule({});
    expect(await stateAfter(acme.reviewer2, named)).toBe("not_eligible");
    expect(await filingsOf(acme.auditor, draft.period)).toEqual([]);
  });

  it.each([{ quorum: 2 }, { requirePasskey: true }])(
    "tightening to %j binds a request that is already approved",
    async (rule) => {
      const draft = await approved(host, acme.reviewer);
      await setRule(rule);
      expect((await view(draft.approvalId)).state).toBe("void");
      expect(await ask(host, draft)).not.toBe(draft.approvalId);
    },
  );

  it("brings an open request's deadline forward, and never back", async () => {
    const id = await askAnew();
    await setRule({ expiresInSeconds: 600 });
    await setRule({});
    const { createdAt, expiresAt } = await view(id);
    expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(600_000);
    expect((await acme.admin.api("PUT", FILING)).status).toBe(400);
  });

  it("lets no rule make a requester the approver of their own filing", async () => {
    await setRule({ requesterMayApprove: true, expiresInSeconds: 3600 });
    const both = await acme.reviewer2.host();
    const id = await ask(both, await assemble(both));
    expect(await stateAfter(acme.reviewer2, id)).toBe("not_eligible");
    const { createdAt, expiresAt } = await view(id);
    expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(3_600_000);
  });

  it("refuses a rule that nobody can satisfy, and shows one that has become so", async () => {
    for (const rule of [
      { quorum: 9 },
      { approvers: { people: [ids.auditor] } },
      { approvers: { groups: ["Nobody"] } },
    ]) {
      expect((await setRule(rule)).body.code).toBe("invalid_input");
    }
    const only = await acme.add("only", ["reviewer"]);
    await setRule({ approvers: { people: [await only.id()] } });
    const id = await askAnew();
    await acme.admin.api("DELETE", `/members/${await only.id()}`);
    expect((await acme.admin.get("/rules")).items[0].problem).toContain("0 reviewer(s)");
    expect((await view(id)).state).toBe("void");
    expect((await acme.author.api("PUT", FILING, {})).status).toBe(403);
  });

  it("runs on approval when the rule says so, once", async () => {
    await setRule({ runOnApproval: true });
    const draft = await approved(host, acme.reviewer);
    await expect.poll(() => filingsOf(acme.auditor, draft.period)).toHaveLength(1);
    expect((await file(host, draft))._meta["countersign/repeat"]).toBe(true);
  });

  it("runs from the requester's button alone, and only when approved", async () => {
    const draft = await assemble(host);
    const id = await ask(host, draft);
    const run = (person) => person.api("POST", `/approvals/${id}/run`);
    expect((await run(acme.author)).body).toMatchObject({ code: "approval_not_open", state: "pending" });
    await acme.reviewer.decide(id, "approve");
    expect((await run(acme.admin)).status).toBe(403);
    const answers = await Promise.all([run(acme.author), run(acme.author)]);
    const filings = await filingsOf(acme.auditor, draft.period);
    expect(answers.map(({ body }) => [body.filing_id])).toEqual([0, 1].map(() => filings.map((filing) => filing.id)));
  });

  it("a passkey's assertion serves one request, one decision and one person", async () => {
    const [own, others] = [await enrolPasskey(acme.reviewer), await enrolPasskey(acme.reviewer2)];
    await setRule({ requirePasskey: true });
    const [id, other] = [await askAnew(), await askAnew()];
    const wrong = [
      undefined,
      await own.sign(other, "approve"),
      await own.sign(id, "reject"),
      await others.sign(id, "approve"),
      await own.sign(id, "approve", { origin: "https://elsewhere.example" }),
      await own.sign(id, "approve", { verified: false }),
    ];
    for (const passkey of wrong)
      expect(await stateAfter(acme.reviewer, id, "approve", { passkey })).toBe("passkey_required");
    expect(await stateAfter(acme.reviewer, id, "approve", { passkey: await own.sign(id, "approve") })).toBe("approved");
    expect((await view(id)).decisions[0].passkey).toMatchObject({ rpId: "localhost" });

    // Asked again, a request has the same digest. A signature made for the first is still no use.
    const unused = await own.sign(other, "approve");
    await acme.reviewer2.decide(other, "reject");
    const { body: again } = await acme.author.api("POST", `/approvals/${other}/resubmission`);
    expect(again.digest).toBe((await view(other)).digest);
    expect(await stateAfter(acme.reviewer, again.id, "approve", { passkey: unused })).toBe("passkey_required");
  });
});

describe("a lost passkey or password", () => {
  it("is replaced only through a reset, which ends all that the old sign-in held and is on record", async () => {
    const member = await acme.add("forgetful", ["reviewer"]);
    const id = await member.id();
    expect((await member.api("GET", "/me/passkey-options")).status).toBe(403);
    expect([(await enrolPasskey(member)).status, (await enrolPasskey(member)).status]).toEqual([204, 409]);
    const cli = { client_id: "countersign-cli", scope: "api", tenant: acme.slug };
    const browser = new Browser();
    await signIn(product.origin, member, cli, browser);
    const signedInAt = Math.floor(Date.now() / 1000);
    // Sessions count in whole seconds.
    await expect.poll(() => Math.floor(Date.now() / 1000)).toBeGreaterThan(signedInAt);

    const { url } = (await acme.admin.api("POST", `/members/${id}/reset`)).body;
    expect((await member.api("GET", "/me")).status).toBe(401);
    await expect(signIn(product.origin, member, cli, browser)).rejects.toThrow("do not match");
    const password = "a new and long password";
    expect((await new Browser().open(url, { password: "short" })).status).toBe(400);
    expect([
      (await new Browser().open(url, { password })).status,
      (await new Browser().open(url, { password })).status,
    ]).toEqual([200, 404]);
    expect((await enrolPasskey(new Person(product.origin, acme.slug, member.email, password))).status).toBe(204);

    const { items } = await acme.auditor.get(`/ledger?subject=countersign://members/${id}`);
    expect(items.map(({ type }) => type).slice(1)).toEqual([
      "passkey.enrolled",
      "member.sign_in_reset",
      "passkey.removed",
      "member.password_set",
      "passkey.enrolled",
    ]);
  });

  it("can be reset by the operator", async () => {
    const member = await acme.add("stranded", ["admin"]);
    const { stdout } = await runCli(["tenants", "reset-sign-in", acme.slug, member.email, "--json"], product.env);
    expect(
      (await new Browser().open(JSON.parse(stdout).resetUrl, { password: "a new and long password" })).status,
    ).toBe(200);
  });
});

describe("under dual control", () => {
  let dual;
  let earlyLinks;
  let channel;
  let deputyRoles;

  beforeAll(async () => {
    dual = await product.tenant();
    const { admin } = dual;
    await admin.api("PUT", `/members/${await admin.id()}/roles`, { roles: ["admin", "reviewer"] });
    await admin.api("PUT", "/groups/Board", { members: [await admin.id(), await dual.reviewer.id()] });
    await admin.api("PUT", FILING, { quorum: 2, requirePasskey: true, approvers: { groups: ["Board"] } });
    channel = (await admin.api("POST", "/notifications/channels", { kind: "slack", url: `${product.origin}/nothing` }))
      .body.id;
    const early = [
      await admin.api("POST", "/invitations", { email: "early@example.com", roles: ["reviewer"] }),
      await admin.api("POST", `/members/${await dual.reviewer2.id()}/reset`),
    ];
    const deputy = await dual.add("deputy", ["admin"]);
    early.push(await deputy.api("POST", "/invitations", { email: "dormant@example.com", roles: ["reviewer"] }));
    deputyRoles = `/members/${await deputy.id()}/roles`;
    await admin.api("PUT", deputyRoles, { roles: ["auditor"] });
    earlyLinks = early.map(({ body }) => body.url);
    expect((await admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
  });

  const strict = { quorum: 2, requirePasskey: true, approvers: { groups: ["Board"] } };
  const settings = () =>
    Promise.all(
      ["/rules", "/groups", "/members", "/invitations", "/structure", "/me"].map((path) => dual.admin.get(path)),
    );

  it("nobody approves their own promotion", async () => {
    const path = `/members/${await dual.reviewer.id()}/roles`;
    const { body } = await dual.admin.api("PUT", path, { roles: ["admin", "reviewer"] });
    expect(await stateAfter(dual.reviewer, body.approvalId)).toBe("not_eligible");
  });

  it("links made before it are dead, also once their sender is an admin again", async () => {
    const promote = () => dual.admin.api("PUT", deputyRoles, { roles: ["admin"] });
    await dual.reviewer.decide((await promote()).body.approvalId, "approve");
    expect((await promote()).status).toBe(200);
    for (const url of earlyLinks) expect((await new Browser().open(url)).status).toBe(404);
  });

  it("one admin alone loosens nothing, even as a reviewer", async () => {
    const [admin, auditor, reviewer] = await Promise.all(
      [dual.admin, dual.auditor, dual.reviewer].map((person) => person.id()),
    );
    const structure = await dual.admin.get("/structure");
    const before = await settings();
    const attempts = [
      ...[
        { quorum: 1 },
        { requirePasskey: false },
        { approvers: {} },
        { runOnApproval: true },
        { expiresInSeconds: 999_999 },
        { requesterMayApprove: true },
      ].map((change) => ["PUT", FILING, { ...strict, ...change }]),
      ["PUT", "/rules/dual_control", { requesterMayApprove: true }],
      ["PUT", "/groups/Board", { members: [admin, reviewer, auditor] }],
      ["POST", "/invitations", { email: "alias@example.com", roles: ["reviewer"] }],
      ["POST", "/commands/invite_member", { email: "alias@example.com", roles: ["author"] }],
      ["PUT", `/members/${auditor}/roles`, { roles: ["reviewer"] }],
      ["POST", `/members/${reviewer}/reset`],
      ["PUT", "/structure", { ...structure, documents: structure.documents.slice(1) }],
      ["DELETE", `/notifications/channels/${channel}`],
      ["PUT", "/dual-control", { enabled: false }],
    ];
    for (const attempt of attempts) {
      const { code, approvalId } = (await dual.admin.api(...attempt)).body;
      expect([attempt, code]).toEqual([attempt, "approval_required"]);
      expect(await stateAfter(dual.admin, approvalId)).toBe("not_eligible");
      expect((await dual.admin.api("POST", `/approvals/${approvalId}/run`)).status).toBe(409);
    }
    expect(await settings()).toEqual(before);
  });

  it("tightening needs nobody else", async () => {
    expect((await dual.admin.api("PUT", FILING, { ...strict, expiresInSeconds: 3600 })).status).toBe(200);
    expect(
      (await dual.admin.api("POST", "/invitations", { email: "reader@example.com", roles: ["auditor"] })).status,
    ).toBe(200);
  });

  it("an approved invitation gives its link to the admin alone, and is spent", async () => {
    const invitation = { email: "colleague@example.com", roles: ["reviewer"] };
    const { approvalId } = (await dual.admin.api("POST", "/invitations", invitation)).body;
    await dual.reviewer.decide(approvalId, "approve");
    const { url } = (await dual.admin.api("POST", `/approvals/${approvalId}/run`)).body;
    expect((await new Browser().open(url)).status).toBe(200);
    expect(JSON.stringify(await dual.reviewer.get(`/approvals/${approvalId}`))).not.toContain(url);
    expect((await dual.admin.api("POST", "/invitations", invitation)).body.code).toBe("approval_required");
  });

  it("ends with a second person's approval", async () => {
    const off = () => dual.admin.api("PUT", "/dual-control", { enabled: false });
    await dual.reviewer.decide((await off()).body.approvalId, "approve");
    expect((await off()).status).toBe(200);
    expect((await dual.admin.get("/approvals?state=pending")).items).toEqual([]);
  });

  it("cannot begin with no other reviewer, nor from a host's token", async () => {
    const alone = await product.tenant({ documents: false, cast: {} });
    expect((await alone.admin.api("PUT", "/dual-control", { enabled: true })).body.detail).toContain("besides you");
    expect(
      (await callApi(product.origin, await alone.admin.hostToken(), "PUT", "/dual-control", { enabled: false })).status,
    ).toBe(401);
  });
});
