import { randomUUID } from "node:crypto";
import { decodeJwt } from "jose";
import { pino } from "pino";
import { beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { OPERATIONS } from "#api";
import { digestOf, MAX_UNSTORED_TREE_ENTRIES, SYSTEM } from "#core";
import { Database, isUnavailable, sql } from "#db";
import { receiptKeysOf } from "#identity";
import { Ledger, openBus } from "#ledger";
import { endClaim, spend } from "../../packages/approvals/states.ts";
import { download } from "../support/compliance/bundle.ts";
import { ask, assemble, file } from "../support/compliance/filing.ts";
import { requestBundle, smallBundle, verifyByCli } from "../support/compliance/small-bundle.ts";
import { enrolPasskey } from "../support/members/passkey.ts";
import { motionsOf } from "../support/motions/motions.ts";
import { BANK, useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
const { product, approved } = gateway;
const run = (command, input, person = gateway.tenant.author) => person.api("POST", `/commands/${command}`, input);
const view = (id, person = gateway.tenant.author) => person.get(`/approvals/${id}`);
const bundleOf = (id) => requestBundle(gateway.tenant.auditor, id);
const refusalOf = async (id, person = gateway.tenant.auditor, query = "") =>
  (await person.api("GET", `/approvals/${id}/bundle${query}`)).body;
const typesOf = ({ entries }) => entries.map(({ type }) => type);
const endLease = (id) => product.sql("update tenant.approvals set lease_until = now() where id = $1", [id]);

const KEY = "bank-key-7f3a91";
const held = [];
let amounts = 0;
let answer = () => ({ body: { id: "p-4711" } });

async function paid(input = {}) {
  const payment = { amount: ++amounts, ...input };
  const id = await approved("bank_pay", payment);
  await run("bank_pay", payment);
  return id;
}

/** A payment that the bank holds until the test answers it. */
async function underWay() {
  const payment = { amount: -++amounts };
  const id = await approved("bank_pay", payment);
  const call = run("bank_pay", payment);
  return { id, call, release: await vi.waitUntil(() => held.pop(), { timeout: 30_000 }) };
}

beforeAll(async () => {
  const pay = ({ text }) => (JSON.parse(text).amount < 0 ? new Promise((release) => held.push(release)) : answer());
  const spec = structuredClone(BANK);
  Object.assign(spec.paths["/payments"].post.requestBody.content["application/json"].schema.properties, {
    memo: { type: "string" },
    payee: { type: "object" },
    code: { type: "string", format: "password" },
  });
  const credential = { type: "header", name: "x-api-key", value: KEY };
  await gateway.bank("bank", { "/payments": pay }, { spec, credential });
});

describe("a call to a service", () => {
  it("has a receipt with the digest of its result, and a bundle with its own entries alone", async () => {
    const { author, reviewer, reviewer2, auditor } = gateway.tenant;
    const [passkey] = [await enrolPasskey(reviewer2), await enrolPasskey(reviewer)];
    const other = await paid({ memo: "Another's business" });
    const payment = { amount: 1250, to: ["Zoë"] };
    const id = (await run("bank_pay", payment)).body.approvalId;
    await reviewer2.decide(id, "approve", { passkey: await passkey.sign(id, "approve") });
    expect((await view(id)).receipt).toBeNull();
    await run("bank_pay", payment);

    const { result, receipt, digest } = await view(id);
    const bundle = await bundleOf(id);
    expect(bundle.files["receipt.jws"]).toBe(receipt);
    expect(bundle.receipt).toMatchObject({
      request: { id, digest },
      requester: { email: author.email },
      outcome: "done",
      result: digestOf(result),
      entries: bundle.entries.map(({ seq }) => seq),
    });
    const steps = ["opened", "decided", "approved", "running", "done"].map((step) => `approval.${step}`);
    expect(typesOf(bundle)).toEqual(["passkey.enrolled", ...steps]);
    for (const absent of [KEY, "p-4711", other, "Another's business"]) expect(bundle.text).not.toContain(absent);
    for (const text of [await verifyByCli(product.origin, bundle.bytes), bundle.files["README.txt"]])
      expect(text).toContain(reviewer2.email);
    expect([(await view(id, auditor)).receipt, (await view(id, reviewer)).receipt]).toEqual([receipt, null]);
  });

  it("has a new receipt for each outcome: lost, resolved, and corrected by a late answer", async () => {
    const { id, call, release } = await underWay();
    expect((await refusalOf(id)).detail).toContain("is running");
    await endLease(id);
    await gateway.tenant.reviewer.resolve(id, "failed");
    const resolved = await bundleOf(id);
    expect(resolved.receipt).toMatchObject({ outcome: "failed", result: null, resolutions: [{}] });
    expect(JSON.parse(resolved.files["resolutions/01.json"]).email).toBe(gateway.tenant.reviewer.email);

    const rename = "update tenant.resolutions set name = reverse(name) where approval_id = $1";
    await product.sql(rename, [id]);
    expect((await refusalOf(id)).detail).toContain("the stored resolution");
    await product.sql(rename, [id]);

    release({ body: { id: "late" } });
    await call;
    const corrected = await bundleOf(id);
    expect(corrected.receipt).toMatchObject({ outcome: "done", result: digestOf((await view(id)).result) });
    const rows = await product.sql(
      "select jws from tenant.request_receipts where approval_id = $1 order by ledger_seq",
      [id],
    );
    expect(rows.map(({ jws }) => decodeJwt(jws).outcome)).toEqual(["unknown", "failed", "done"]);
    await product.sql("delete from tenant.request_receipts where jws = $1", [rows[2].jws]);
    expect((await refusalOf(id)).detail).toContain("has no receipt");
  });

  it("has one when it failed, when it is unknown, and when a late answer contradicts the reviewers", async () => {
    const before = answer;
    answer = () => ({ status: 422, body: { error: "no funds" } });
    const failed = await paid();
    answer = () => ({ status: 502 });
    const lost = await paid();
    answer = before;
    const { id, call, release } = await underWay();
    await endLease(id);
    await gateway.tenant.reviewer.resolve(id, "done");
    release({ status: 422, body: {} });
    await call;
    const bundles = await Promise.all([failed, lost, id].map(bundleOf));
    expect(bundles.map((bundle) => [bundle.receipt.outcome, bundle.receipt.result, typesOf(bundle).at(-1)])).toEqual([
      ["failed", digestOf((await view(failed)).result), "approval.failed"],
      ["unknown", null, "approval.unknown"],
      ["done", digestOf((await view(id)).result), "approval.answered_late"],
    ]);
  });

  it("is recorded when no key can be opened, whereas an effect inside Postgres is undone", async () => {
    const log = pino({ level: "silent" });
    const db = new Database(product.database.runtimeUrl, log, 1);
    onTestFinished(() => db.close());
    const sign = receiptKeysOf(db, "not the key".repeat(6)).forWrites(log);
    const ledger = new Ledger(db, openBus(undefined, log), async () => {}, sign);
    const { id, call, release } = await underWay();
    const [{ claim }] = await product.sql("select claim from tenant.approvals where id = $1", [id]);
    const ending = { outcome: "done", result: { status: 200 } };
    await ledger.write(gateway.tenant.id, (tx) => endClaim(tx, SYSTEM, { id: claim, approvalId: id }, ending));
    release({ body: {} });
    await call;
    expect(await view(id)).toMatchObject({ state: "done", receipt: null });
    expect((await refusalOf(id)).detail).toContain("has no receipt");

    const local = await view(await approved("bank_pay", { amount: ++amounts }));
    const spending = ledger.write(gateway.tenant.id, (tx) => spend(tx, SYSTEM, local, async () => ({}), []));
    await expect(spending).rejects.toThrow("could not be signed");
    expect((await view(local.id)).state).toBe("approved");
  });

  it("is not given up when Postgres fails as its key is read", async () => {
    const log = pino({ level: "silent" });
    const db = new Database(product.database.runtimeUrl, log, 1);
    onTestFinished(() => db.close());
    const sign = receiptKeysOf(db, product.env.SECRET_KEY).forWrites(log);
    const signing = db.withTenant(gateway.tenant.id, "write", async (tx) => {
      const { pid } = await tx.one(sql`select pg_backend_pid() as pid`);
      await product.sql("select pg_terminate_backend($1, 10000)", [pid]);
      throw new Error(`It gave ${await sign(tx, "test", {})}`);
    });
    await expect(signing).rejects.toSatisfy(isUnavailable);
  });
});

describe("an export", () => {
  it("is refused with the reason, unless an auditor or an admin asks for a request of theirs that ran", async () => {
    const { author, reviewer, auditor } = gateway.tenant;
    const id = await paid();
    const waiting = await approved("bank_pay", { amount: ++amounts });
    const stranger = (await product.tenant({ documents: false, cast: {} })).admin;
    expect([
      await refusalOf(id, author),
      await refusalOf(id, reviewer),
      await refusalOf(id, stranger),
      await refusalOf(randomUUID()),
      await refusalOf(waiting),
      await refusalOf(id, auditor, "?proof=all"),
      await refusalOf(id, auditor, "?since=0"),
      await refusalOf(id, auditor, "?since=1&since=99999999"),
    ]).toMatchObject([
      ...[403, 403, 404, 404].map((status) => ({ status })),
      { status: 409, detail: expect.stringContaining("has not run") },
      ...[400, 400, 400].map((status) => ({ status })),
    ]);
  });

  it("is refused to those from whom policy hides a field of the input", async () => {
    const { admin, auditor } = gateway.tenant;
    const [nested, inText, plain] = [
      await paid({ payee: { Tax_ID: "12-3" } }),
      await paid({ memo: '{"tax_id": "12-3"}' }),
      await paid({ memo: "Rent" }),
    ];
    const hiding = { name: "no tax ids", who: "'auditor' in member.roles", hideFields: ["tax_id"] };
    const setRules = (...rules) =>
      admin.api("PUT", "/providers/bank/policy", { rules: [{ name: "all", access: "allow" }, ...rules] });
    const statusOf = async (id, person) => (await person.api("GET", `/approvals/${id}/bundle`)).status;
    onTestFinished(() => setRules());
    expect((await setRules(hiding)).status).toBe(200);
    expect([await refusalOf(nested), await refusalOf(inText)]).toMatchObject([
      { code: "policy_denied" },
      { code: "policy_denied" },
    ]);
    expect([await statusOf(plain, auditor), await statusOf(nested, admin)]).toEqual([200, 200]);
    // A member who may not call the command at all is not shown more for it.
    await setRules({ name: "none", who: hiding.who, access: "deny" }, hiding);
    expect(await statusOf(nested, auditor)).toBe(403);
    await setRules({ ...hiding, commands: ["bank_people"] });
    expect(await statusOf(nested, auditor)).toBe(200);
    // Under another name, nothing tells which rules are for the command.
    expect((await admin.api("PATCH", "/providers/bank", { names: { pay: "send" } })).status).toBe(200);
    onTestFinished(() => admin.api("PATCH", "/providers/bank", { names: {} }));
    expect([await statusOf(nested, admin), await statusOf(plain, admin)]).toEqual([403, 200]);
  });

  it.each([
    [{ code: "4711" }, "code"],
    [{ payee: { password: "open sesame" } }, "payee.password"],
    [{ memo: `Use ghp_${"a1".repeat(18)}` }, "input.memo"],
  ])("is refused if the input is %j, which holds a secret", async (input, place) => {
    const { status, detail } = await refusalOf(await paid(input));
    expect([status, detail]).toEqual([409, expect.stringContaining(`${place} looks like a secret`)]);
  });

  it("is refused if the provider's user name is its key, or a reviewer's comment holds one", async () => {
    const key = `sk_live_${"a1".repeat(12)}`;
    const credential = { type: "basic", username: key, password: "x" };
    await gateway.bank("cards", { "/payments": () => answer() }, { credential });
    const keyed = await approved("cards_pay", { amount: 1 });
    await run("cards_pay", { amount: 1 });
    const payment = { amount: ++amounts };
    const { approvalId: id } = (await run("bank_pay", payment)).body;
    await gateway.tenant.reviewer.decide(id, "approve", { comment: `Checked with ${key}` });
    await run("bank_pay", payment);
    expect((await refusalOf(keyed)).detail).toContain("credential.username looks like a secret");
    expect((await refusalOf(id)).detail).toContain("comments looks like a secret");
  });

  it("notices rows that the database's owner changed, and the service can change no receipt", async () => {
    const [id, other] = [await paid(), await paid()];
    const force = (statement) => product.sql(`set session_replication_role = replica; ${statement}`);
    const refusalAfter = async (table, values, where = "approval_id") => {
      await force(`update tenant.${table} set ${values} where ${where} = '${id}'`);
      return (await refusalOf(id)).detail;
    };
    const entry = `subject = 'approvals://requests/${id}' and type = 'approval.done'`;
    await force(`update tenant.ledger set hash = reverse(hash) where ${entry}`);
    expect((await refusalOf(id)).detail).toContain("the stored ledger entries");
    await force(`update tenant.ledger set hash = reverse(hash) where ${entry}`);
    expect(await refusalAfter("approvals", `result = '{"status": 201}'`, "id")).toContain("the stored result");
    expect(await refusalAfter("approvals", "state = 'failed'", "id")).toContain("the stored outcome");
    expect(await refusalAfter("decisions", "name = 'Someone else'")).toContain("the stored decisions");
    expect(await refusalAfter("approvals", "eligible = '{}'", "id")).toContain("the stored rule");
    expect(await refusalAfter("approvals", "definition = '{}'", "id")).toContain("the stored definition");
    const others = `jws = (select jws from tenant.request_receipts where approval_id = '${other}')`;
    expect(await refusalAfter("request_receipts", others)).toContain("the stored request");
    expect(await refusalAfter("request_receipts", "jws = 'e' || jws")).toMatch(/the receipt (is not|has a sig)/);
    const role = new URL(product.database.runtimeUrl).username;
    expect(
      await product.sql("select has_table_privilege($1, 'tenant.request_receipts', 'update, delete') as may", [role]),
    ).toEqual([{ may: false }]);
  });
});

describe("an effect inside Postgres", () => {
  it("has a receipt when a motion is turned on, and so has the motion's step", async () => {
    const { enable, start, reaches } = motionsOf(gateway);
    const { admin, reviewer, auditor } = gateway.tenant;
    await admin.api("PUT", "/kits/motions", { enabled: true });
    const latest = async (query: string) => (await auditor.get(`/approvals?${query}`)).items[0];
    await enable({ name: "pays", steps: [{ id: "pay", run: "bank_pay", with: { amount: 5000 } }] });
    const started = await start("pays");
    const step = await vi.waitUntil(() => latest("state=pending"), { timeout: 30_000 });
    await reviewer.decide(step.id, "approve");
    await reaches(started, "done");
    const { id } = await latest("command=enable_motion");
    const [turnedOn, ran] = await Promise.all([id, step.id].map(bundleOf));
    expect(turnedOn.receipt).toMatchObject({ outcome: "done", result: digestOf((await view(id)).result) });
    expect(JSON.parse(ran.files["request.json"]).motion).toMatchObject({ name: "pays", step: "pay" });
  });

  it("gives a filing a small bundle, with the uploads that it uses and no others", async () => {
    const { id: tenant, author, reviewer, auditor } = await product.tenant();
    const host = await author.host();
    const unfiled = await assemble(host);
    const draft = await assemble(host);
    const id = await ask(host, draft);
    await reviewer.decide(id, "approve");
    await file(host, draft);
    const [filing] = (await auditor.get("/filings")).items;
    const [{ slug }] = (await author.get("/documents")).items;
    const later = await author.api("PUT", `/documents/${slug}`, Buffer.from("# Later"), {
      headers: { "content-type": "text/markdown" },
    });
    expect(later.status).toBeLessThan(300);

    const path = `/filings/${filing.id}/bundle`;
    const [small, request] = await Promise.all([
      smallBundle(auditor, `${path}?proof=inclusion&since=1&since=2`),
      requestBundle(auditor, id),
    ]);
    expect(typesOf(small)).toEqual([
      ...small.receipt.documents.map(() => "document.uploaded"),
      ...[
        "draft.assembled",
        "approval.opened",
        "approval.decided",
        "approval.approved",
        "approval.done",
        "filing.filed",
      ],
    ]);
    expect(small.text).not.toContain(unfiled.draft_id);
    expect(JSON.parse(small.files["proofs.json"]).consistency.map(({ from }) => from)).toEqual([1, 2]);
    expect(request.receipt.result).toBe(digestOf((await author.get(`/approvals/${id}`)).result));
    const full = Object.keys((await download(auditor, filing.id)).files);
    expect(full.filter((name) => !(name in small.files))).toEqual(["ledger.jsonl"]);
    for (const query of ["proof=other", "since=1"])
      expect((await auditor.api("GET", `${path}?${query}`)).status).toBe(400);

    const ahead = "update tenant.ledger_heads set seq = seq + $2 where tenant_id = $1";
    await product.sql(ahead, [tenant, MAX_UNSTORED_TREE_ENTRIES]);
    for (const [route, asked] of [
      ["GET /filings/:id/bundle", `${path}?proof=inclusion`],
      ["GET /approvals/:id/bundle", `/approvals/${id}/bundle`],
    ]) {
      expect((await auditor.api("GET", asked)).body).toMatchObject({ status: 409, code: "in_progress" });
      expect(OPERATIONS[route].refusals).toContain("in_progress");
    }
  });

  it("has one under dual control, without the secret that the change takes or gives", async () => {
    const { admin, reviewer } = gateway.tenant;
    const { url } = await gateway.service();
    await admin.api("PUT", "/rules/dual_control", { runOnApproval: false });
    expect((await admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
    const given = "given-secret-51c0de";
    const changes = [
      ["POST", "/invitations", { email: "new@corp.example", roles: ["reviewer"] }, "url"],
      ["POST", "/clients", { kind: "service", name: "Nightly", roles: ["author"] }, "secret"],
      ["POST", "/scim-tokens", { name: "Directory" }, "token"],
      ["POST", "/connectors", { name: "laptop" }, "token"],
      ["PUT", "/siem", { url: `${url}/${given}`, header: { name: "x-key", value: given } }, "secret"],
      ["PUT", "/model", { provider: "anthropic", model: "m", baseUrl: url, apiKey: given }],
      [
        "PUT",
        "/providers/other",
        { kind: "openapi", spec: BANK, baseUrl: url, credential: { type: "header", value: given } },
      ],
      ["PUT", "/dual-control", { enabled: false }],
    ];
    const checks = [];
    for (const [method, path, body, field] of changes) {
      const { approvalId: id, detail } = (await admin.api(method, path, body)).body;
      expect(id, `${path}: ${detail}`).toBeDefined();
      await reviewer.decide(id, "approve");
      const output = (await admin.api("POST", `/approvals/${id}/run`)).body;
      const secret = field ? output[field].split(/[/#=]/).filter(Boolean).at(-1) : given;
      checks.push(async () => {
        const { text, receipt } = await bundleOf(id);
        expect(receipt, path).toMatchObject({ dualControl: true, result: digestOf((await view(id, admin)).result) });
        for (const absent of [secret, given]) expect(text + JSON.stringify(receipt), path).not.toContain(absent);
      });
    }
    while (checks.length > 0) await Promise.all(checks.splice(0, 2).map((check) => check()));
  });
});
